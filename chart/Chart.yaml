apiVersion: v2
name: ingress-operator
description: Custom domains and TLS for OpenFaaS functions
type: application
version: 0.2.0
appVersion: "0.2.0"
kubeVersion: ">=1.16.0-0"
keywords: [openfaas, ingress, gateway-api]
