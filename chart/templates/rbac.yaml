{{- define "operator.leaseRules" -}}
# Leader election. A create cannot be limited by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "operator.name" . }}]
  verbs: [get, update]
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "operator.metadata" . | nindent 2 }}
{{- $name := include "operator.uniqueName" . }}
{{- $clusterRules := include "operator.clusterRules" . }}
{{- if .Values.allNamespaces }}
{{- $clusterRules = print (include "operator.rules" .) $clusterRules }}
{{- else }}
{{- range include "operator.namespaces" . | splitList "," }}
{{- include "operator.role" (dict "root" $ "name" $name "namespace" . "rules" (include "operator.rules" $)) }}
{{- end }}
{{- end }}
{{- if $clusterRules }}
{{- include "operator.role" (dict "root" $ "name" $name "rules" $clusterRules) }}
{{- end }}
{{- include "operator.role" (dict "root" $ "name" (print $name ":lease") "namespace" .Release.Namespace "rules" (include "operator.leaseRules" .)) }}
