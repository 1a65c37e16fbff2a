# One function behind two ingress-nginx classes, each with its own load balancer, while DNS moves from the first
# to the second. `kubectl get fni` shows both addresses. Delete the first once it gets no requests.
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: reports
  namespace: openfaas
spec:
  domain: reports.example.com
  ingressType: nginx
  function: reports
---
apiVersion: openfaas.com/v1
kind: FunctionIngress
metadata:
  name: reports-internal
  namespace: openfaas
spec:
  domain: reports.example.com
  ingressType: nginx-internal
  function: reports
