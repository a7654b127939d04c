asyncapi: 3.0.0
info: { title: App }
channels: { x: { address: a }, y: { address: b }, z: {} }
operations:
  o: { action: receive, channel: { $ref: "#/channels/x" }, reply: { channel: { $ref: "#/channels/y" } } }
  p: { action: send, channel: { $ref: "#/channels/z" } }
