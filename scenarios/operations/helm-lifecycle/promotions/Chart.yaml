apiVersion: v2
name: promotions
description: Serves the shop's current offer
version: 1.0.0
