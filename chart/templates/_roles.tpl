{{/* What the operator does in each namespace that it watches. */}}
{{- define "operator.rules" -}}
# What users ask for.
- apiGroups: [openfaas.com]
  resources: [functioningresses]
  verbs: [get, list, watch]
# To say what it did.
- apiGroups: [openfaas.com]
  resources: [functioningresses/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
# Some clusters ask this of whoever sets blockOwnerDeletion. It adds no finalizers.
- apiGroups: [openfaas.com]
  resources: [functioningresses/finalizers]
  verbs: [update]
# The routes.
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [list, watch, create, patch, delete]
# To report a missing back end, and to look up a named port.
- apiGroups: [""]
  resources: [services]
  verbs: [list, watch]
{{- if (.Values.rbac).weights }}
# On Traefik's Gateway, a share of the requests goes through a copy of the gateway's Service.
- apiGroups: [""]
  resources: [services]
  verbs: [create, patch, delete]
{{- end }}
{{- if .Values.functionNamespaces }}
# A set owns a FunctionIngress for each function.
- apiGroups: [ingress-operator.openfaas.com]
  resources: [functioningresssets]
  verbs: [get, list, watch]
- apiGroups: [ingress-operator.openfaas.com]
  resources: [functioningresssets/status]
  verbs: [patch]
- apiGroups: [openfaas.com]
  resources: [functioningresses]
  verbs: [create, patch, delete]
{{- end }}
{{- if .Values.capabilities.traefik }}
# Traefik 2 and 3 rewrite, and apply a policy, through Middlewares.
- apiGroups: [traefik.io, traefik.containo.us]
  resources: [middlewares]
  verbs: [list, watch, create, patch, delete]
{{- end }}
{{- if .Values.capabilities.certManager }}
# For CertificateReady, and to hand a shared Certificate to the Ingress that asks for it now. It creates them only for
# HTTPRoutes, which cannot ask for one themselves. Where ownerReferences are checked, changing one takes delete.
- apiGroups: [cert-manager.io]
  resources: [certificates]
  verbs: [list, watch, patch, delete{{ if .Values.capabilities.gatewayAPI }}, create{{ end }}]
{{- end }}
{{- if .Values.capabilities.gatewayAPI }}
# The routes, and the listeners for their certificates.
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes, listenersets]
  verbs: [list, watch, create, patch, delete]
# Envoy Gateway takes a route's policy from these.
- apiGroups: [gateway.envoyproxy.io]
  resources: [securitypolicies, backendtrafficpolicies]
  verbs: [list, watch, create, patch, delete]
{{- end }}
{{- end }}

{{/* What it does besides in a team's namespace. */}}
{{- define "operator.teamRules" }}
# An Ingress gets to the gateway's namespace through an ExternalName Service.
- apiGroups: [""]
  resources: [services]
  verbs: [create, patch, delete]
{{- end }}

{{/* What it does in the gateway's namespace, where that serves others. */}}
{{- define "operator.gatewayRules" }}
{{- if .Values.capabilities.gatewayAPI }}
# They let a team's HTTPRoutes name the gateway's Service.
- apiGroups: [gateway.networking.k8s.io]
  resources: [referencegrants]
  verbs: [list, watch, create, patch, delete]
{{- end }}
{{- end }}

{{/* What it reads in a namespace that has functions or the gateway, and that it does not watch. */}}
{{- define "operator.serviceRules" }}
# Each function has a Service, and so has the gateway.
- apiGroups: [""]
  resources: [services]
  verbs: [list, watch]
{{- end }}

{{/* What it does across the cluster. */}}
{{- define "operator.clusterRules" -}}
{{- if include "operator.gatewayNamespace" . }}
# What each team may publish, and a grant's mistakes.
- apiGroups: [ingress-operator.openfaas.com]
  resources: [domaingrants]
  verbs: [list, watch]
- apiGroups: [ingress-operator.openfaas.com]
  resources: [domaingrants/status]
  verbs: [patch]
{{- end }}
{{- if .Values.capabilities.ingressClasses }}
# A class's controller decides the rewrite.
- apiGroups: [networking.k8s.io]
  resources: [ingressclasses]
  verbs: [list, watch]
{{- end }}
{{- if .Values.capabilities.gatewayAPI }}
# So does a Gateway's, and a Gateway is usually in another namespace.
- apiGroups: [gateway.networking.k8s.io]
  resources: [gatewayclasses, gateways]
  verbs: [list, watch]
# Envoy Gateway merges a route's policy into the Gateway's own, and some pairs stop Envoy.
- apiGroups: [gateway.envoyproxy.io]
  resources: [securitypolicies, backendtrafficpolicies]
  verbs: [list, watch]
{{- end }}
{{- end }}

{{/* A Role, or with no namespace a ClusterRole, and its binding. */}}
{{- define "operator.role" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- range $suffix := list "" "Binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}{{ $suffix }}
metadata:
  name: {{ $.name | quote }}
  {{- with $.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "operator.labels" $.root | nindent 4 }}
{{- if $suffix }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $.name | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "operator.name" $.root }}, namespace: {{ $.root.Release.Namespace | quote }}}
{{- else }}
rules:
  {{- $.rules | trim | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
