asyncapi: 3.0.0
info:
  title: Casecast
  version: 0.1.0
  description: |
    Casecast reads the events of a business process, and publishes forecasts and alerts for its open cases.
    Every output arrives at least once. Later versions may add members to a message.
  license:
    name: MIT
defaultContentType: application/json

servers:
  compose:
    host: 127.0.0.1:9092
    protocol: kafka
    description: The broker of docker-compose.yml.

channels:
  events:
    address: "{name}.events"
    parameters: { name: { $ref: "#/components/parameters/name" } }
    messages:
      event: { $ref: "#/components/messages/event" }
      internal: { $ref: "#/components/messages/internal" }
  predictions:
    address: "{name}.predictions"
    parameters: { name: { $ref: "#/components/parameters/name" } }
    messages:
      prediction: { $ref: "#/components/messages/prediction" }
  alerts:
    address: "{name}.alerts"
    parameters: { name: { $ref: "#/components/parameters/name" } }
    messages:
      alert: { $ref: "#/components/messages/alert" }
  dead-letters:
    address: "{name}.dead-letters"
    parameters: { name: { $ref: "#/components/parameters/name" } }
    messages:
      deadLetter: { $ref: "#/components/messages/deadLetter" }

# As Casecast sees them.
operations:
  readEvents:
    action: receive
    channel: { $ref: "#/channels/events" }
  writeInternalRecords:
    action: send
    channel: { $ref: "#/channels/events" }
    messages: [{ $ref: "#/channels/events/messages/internal" }]
  publishPredictions:
    action: send
    channel: { $ref: "#/channels/predictions" }
  publishAlerts:
    action: send
    channel: { $ref: "#/channels/alerts" }
  publishDeadLetters:
    action: send
    channel: { $ref: "#/channels/dead-letters" }

components:
  parameters:
    name:
      description: The process's name. The process file's [topics] can name each topic otherwise.
      examples: [invoices]

  messageBindings:
    keyedByCase:
      kafka:
        key: { type: string, description: The case id as plain UTF-8. }

  messages:
    event:
      summary: Something that happened to a case.
      bindings: { $ref: "#/components/messageBindings/keyedByCase" }
      payload: { $ref: schemas/event.json }
      examples:
        - payload:
            case_id: INV-00207
            activity: Check invoice
            lifecycle: start
            timestamp: "2024-01-29T11:44:59+01:00"
            event_id: 9f2c
            attributes: { department: IT, amount: 120.5 }
    internal:
      summary: Casecast's own record, such as a tick. Other readers skip it, and producers never send it.
      headers:
        type: object
        required: [casecast]
        properties:
          casecast: { enum: [tick, forward, forget, backfill] }
      payload: { type: object }
    prediction:
      summary: One for each applied event, and for each scoring of a silent case.
      bindings: { $ref: "#/components/messageBindings/keyedByCase" }
      payload: { $ref: schemas/prediction.json }
    alert:
      summary: One for each change of an alert's status.
      bindings: { $ref: "#/components/messageBindings/keyedByCase" }
      payload: { $ref: schemas/alert.json }
    deadLetter:
      summary: A refused record, with its original key and bytes.
      contentType: application/octet-stream
      headers: { $ref: schemas/dead-letter-headers.json }
