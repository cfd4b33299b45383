apiVersion: v2
name: tollgate
description: Policy as code for Kubernetes, compiled to WebAssembly
type: application
version: 0.1.0
appVersion: 0.1.0
# Aggregated discovery and webhook matchConditions.
kubeVersion: '>=1.30.0-0'
