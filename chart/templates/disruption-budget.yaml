{{- /* Never policy/v1beta1: a release that holds one can be neither upgraded nor uninstalled on 1.25. */}}
{{- if and .Values.podDisruptionBudget.enabled (.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget") }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "operator.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "operator.selector" . | nindent 6 }}
{{- end }}
