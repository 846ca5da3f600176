bootstrapServer: kafka:9092
host: 0.0.0.0
standbyReplicas: 1
threads: 2
