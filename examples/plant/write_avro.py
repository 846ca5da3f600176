"""Writes the example readings as Avro through a schema registry: write_avro.py BROKER REGISTRY"""

import json
import sys
from pathlib import Path

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

TOPIC = "plant.telemetry"
broker, registry = sys.argv[1:]
here = Path(__file__).parent
serialize = AvroSerializer(SchemaRegistryClient({"url": registry}), (here / "reading.avsc").read_text())
producer = Producer({"bootstrap.servers": broker})
for line in (here / "readings.jsonl").read_text().splitlines():
    reading = json.loads(line)
    producer.produce(
        TOPIC, serialize(reading, SerializationContext(TOPIC, MessageField.VALUE)), reading["device"]["id"]
    )
sys.exit(producer.flush(30))
