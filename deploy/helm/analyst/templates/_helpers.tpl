{{- define "analyst.name" -}}
{{ ternary .Release.Name (printf "%s-analyst" .Release.Name) (contains "analyst" .Release.Name) | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- define "analyst.selector" -}}
app.kubernetes.io/name: analyst
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "analyst.labels" -}}
{{ include "analyst.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The names of the Deployments, between spaces. Each is also a command, and a key of the values. */}}
{{- define "analyst.components" -}}
api worker{{ if .Values.slack.enabled }} slack{{ end }}
{{- end }}

{{/* What every pod has. It takes the root, and the values of a component. */}}
{{- define "analyst.pod" -}}
{{- with .values.serviceAccountName | default .root.Values.serviceAccountName }}
serviceAccountName: {{ quote . }}
{{- end }}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
imagePullSecrets:
  {{- range .root.Values.image.pullSecrets }}
  - name: {{ quote . }}
  {{- else }} []
  {{- end }}
nodeSelector: {{ toJson .values.nodeSelector }}
tolerations: {{ toJson .values.tolerations }}
{{- end }}

{{- define "analyst.container" -}}
image: {{ printf "%s:%s" .root.Values.image.repository .root.Values.image.tag | quote }}
imagePullPolicy: {{ .root.Values.image.pullPolicy }}
resources: {{ toJson .values.resources }}
{{ include "analyst.lockedDown" . }}
{{- end }}

{{- define "analyst.lockedDown" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* The items of extraVolumes or extraVolumeMounts: list KEY PART. Every pod's come first, and then this one's. */}}
{{- define "analyst.extra" -}}
{{- $part := last . }}
{{- range concat (get $part.root.Values (first .)) (get $part.values (first .)) }}
- {{ toJson . }}
{{- end }}
{{- end }}

{{/* A variable from the key of the same name: list NAME SECRET. It is left out if there is no Secret. */}}
{{- define "analyst.secretEnv" -}}
{{- if last . }}
- name: {{ first . }}
  valueFrom:
    secretKeyRef: {name: {{ last . | quote }}, key: {{ first . }}}
{{- end }}
{{- end }}

{{/* Variables from a dict, but for the empty ones. JSON keeps a large number from turning into 1e+06. */}}
{{- define "analyst.env" -}}
{{- range $name, $value := . }}
{{- if ne (toString $value) "" }}
- name: {{ quote $name }}
  value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- end }}
{{- end }}
