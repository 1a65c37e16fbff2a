# Straight to the Service called feed, with the path untouched. It has to be in the same namespace.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: feed
  namespace: openfaas
spec:
  domain: feed.example.com
  function: feed
  bypassGateway: true
  port: http
