models: [../machines.yaml]
sources:
  - topic: plant.telemetry
    model: machines
    where: {device.type: pump}
    key: device.id
    time: at
    timeFormat: s
    fields:
      temperature: sensors.celsius
      vibration: sensors.shake[0]
