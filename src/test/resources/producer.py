"""A producer that knows nothing of Baton or Java: producer.py EXCHANGE < messages.

Each line of input is a msgID, a batchNo and a body, with tabs between them.
"""

import os
import sys

import pika

exchange = sys.argv[1]
with pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"])) as connection:
    channel = connection.channel()
    channel.confirm_delivery()
    for line in sys.stdin:
        msg_id, batch_no, body = line.rstrip("\n").split("\t")
        properties = pika.BasicProperties(
            content_type="application/json",
            delivery_mode=2,
            headers={"msgID": msg_id, "batchNo": batch_no},
        )
        channel.basic_publish(exchange, exchange, body.encode(), properties, mandatory=True)
