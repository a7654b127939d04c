# No image is published: build the Dockerfile, and push it where the cluster can pull it.
image: ""
imagePullSecrets: []

# A Secret whose keys become the environment: HEADWATER_DB (a postgres:// URL), and whatever `config` names.
secret: headwater

# The contents of headwater.yaml.
config:
  sources: []

replicas: 1
resources:
  requests:
    cpu: 250m
    memory: 512Mi

# An Ingress is made when `host` is set. The server speaks plain HTTP, so it always has TLS.
ingress:
  host: ""
  className: ""
  tlsSecret: headwater-tls
  annotations: {}
