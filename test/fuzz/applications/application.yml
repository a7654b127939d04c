spring:
  application: { name: app }
  cloud:
    stream:
      bindings:
        f-in-0: { destination: "a,b" }
        r-out-0: { destination: q, binder: rabbit }
---
spring.config.activate.on-profile: dev
spring.cloud.stream.bindings.f-in-0.destination: x
