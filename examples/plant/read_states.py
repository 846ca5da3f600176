"""Prints decoded states until none has come for a while: read_states.py BROKER [REGISTRY]

Without a registry, the service must run with --format json.
"""

import json
import sys
import uuid

from confluent_kafka import Consumer
from confluent_kafka.serialization import MessageField, SerializationContext

TOPIC = "trellis.decoded"
broker, *registry = sys.argv[1:]
if registry:
    from confluent_kafka.schema_registry import SchemaRegistryClient
    from confluent_kafka.schema_registry.avro import AvroDeserializer

    avro = AvroDeserializer(SchemaRegistryClient({"url": registry[0]}))


def parse(value):
    return avro(value, SerializationContext(TOPIC, MessageField.VALUE)) if registry else json.loads(value)


settings = {"bootstrap.servers": broker, "group.id": str(uuid.uuid4()), "auto.offset.reset": "earliest"}
consumer = Consumer(settings | {"isolation.level": "read_committed"})
consumer.subscribe([TOPIC])
message = consumer.poll(30)
while message is not None:
    run = parse(message.value())
    for index in range(run["from"], run["to"] + 1):
        print(f"{run['key']} was {run['state']} at event {index}")
    message = consumer.poll(2)
consumer.close()
