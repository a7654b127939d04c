apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata: { name: orders }
spec: { "topicName": "shop.orders" }
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaUser
metadata: { name: checkout }
spec:
  {
    "authorization":
      {
        "acls":
          [{ "resource": { "type": "topic", "name": "shop.", "patternType": "prefix" }, "operations": ["Write"] }],
      },
  }
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaConnector
metadata: { name: dump }
spec: { "class": "FileStreamSink", "config": { "topics": "shop.orders", "file": "out" } }
