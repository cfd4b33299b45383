apiVersion: v2
name: shop
description: A Deployment with a ConfigMap and a Secret, and no checksum of its own.
version: 1.0.0
