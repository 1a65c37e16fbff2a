image:
  # No image is published: build one with hack/image, then load or push it.
  repository: ingress-operator
  # Defaults to the chart's appVersion.
  tag: ""
  # sha256:..., which wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# The namespaces whose FunctionIngresses are served. Defaults to the release's.
watchNamespaces: []
# Serve every namespace, with a ClusterRole in place of Roles.
allNamespaces: false

# auto, v1 or v1beta1. Only auto follows a cluster upgrade.
ingressAPI: auto
# The class of a FunctionIngress with no ingressType.
defaultClass: nginx
# The OpenFaaS gateway's Service, as NAME:PORT in each FunctionIngress's namespace. PORT may be a name.
# With NAMESPACE/NAME:PORT, the other watched namespaces publish through that one gateway, as DomainGrants allow.
gatewayService: gateway:8080
# The cluster's DNS domain, by which other namespaces find the gateway. Defaults to cluster.local.
clusterDomain: ""
# Where functions are read, besides the watched namespaces. The first is the gateway's default, such as openfaas-fn.
# FunctionIngressSets are served only if this has one.
functionNamespaces: []

rbac:
  # Add FunctionIngresses to the built-in view, edit and admin roles. With allNamespaces, gatewayService needs a namespace.
  aggregate: false
  # Let the operator write Services. A weight through the gateway, on Traefik's Gateway, needs one for each function.
  weights: false

# Each is used when the cluster serves it. False drops its permissions and switches it off.
capabilities:
  ingressClasses: true
  traefik: true
  certManager: true
  gatewayAPI: true

crds:
  # Install the CRDs, and upgrade them with the release.
  enabled: true
  # Leave the CRDs on uninstall, and keep Argo CD from pruning them. Deleting them deletes every route.
  keep: true

# One leads; the others stand by.
replicas: 2
# How many FunctionIngresses are worked on at once. Other namespaces can borrow more while one is slow.
concurrency: 16

log:
  # text or json.
  format: text
  # A RUST_LOG filter.
  level: info

# Where /healthz, /readyz and /metrics are served. Use "[::]" on an IPv6 cluster.
listen:
  address: 0.0.0.0
  port: 8081

resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    memory: 128Mi

nodeSelector:
  kubernetes.io/os: linux
# When this and topologySpreadConstraints are empty, replicas prefer different nodes.
affinity: {}
topologySpreadConstraints: []
tolerations: []
priorityClassName: ""
podAnnotations: {}
podLabels: {}

# On OpenShift, set runAsUser, runAsGroup and fsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  # Before 1.19, a user other than root needs this to read a projected ServiceAccount token.
  fsGroup: 65532

podDisruptionBudget:
  # Rendered where policy/v1 is served, from 1.21.
  enabled: true

serviceMonitor:
  # Rendered where the Prometheus Operator's CRDs are served.
  enabled: false
  labels: {}

prometheusRule:
  # Alerts. Rendered where the Prometheus Operator's CRDs are served.
  enabled: false
  labels: {}
