apiVersion: v1
kind: Service
metadata:
  {{- include "operator.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "operator.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ .Values.listen.port }}, targetPort: metrics}
{{- if and .Values.serviceMonitor.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/ServiceMonitor") }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "operator.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "operator.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
{{- end }}
{{- if and .Values.prometheusRule.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PrometheusRule") }}
{{- $ours := printf "namespace=%q,service=%q" .Release.Namespace (include "operator.name" .) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "operator.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    - name: ingress-operator
      rules:
        - alert: IngressOperatorHasNoLeader
          expr: absent(ingress_operator_leader{ {{- $ours -}} } == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica is leading. Routes go on serving, but changes are not applied.
        - alert: FunctionIngressNotReady
          expr: sum by (reason) (ingress_operator_function_ingresses{ {{- $ours }},reason!="Reconciled"}) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: FunctionIngresses are not Ready. Run ingress-operator doctor.
        - alert: IngressOperatorIsBehind
          expr: max(min_over_time(ingress_operator_queue_depth{ {{- $ours -}} }[10m])) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: The queue has not been empty for ten minutes. Check the API server and the operator's log.
{{- end }}
