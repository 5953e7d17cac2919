apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
      - name: api
        image: {{ .Values.image }}
        args: {{ toJson .Values.args }}
        env:
        - {name: DATABASE_URL, value: {{ quote .Values.database }}}
