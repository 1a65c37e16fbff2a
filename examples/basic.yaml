# http://nodeinfo.example.com/cpus reaches the gateway as /function/nodeinfo/cpus.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: nodeinfo
  namespace: openfaas
spec:
  domain: nodeinfo.example.com
  function: nodeinfo
