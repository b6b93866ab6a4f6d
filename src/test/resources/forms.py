"""Publishes one batch in the forms that Python programs use: forms.py EXCHANGE."""

import datetime
import decimal
import json
import os
import sys
import zlib

import pika

exchange = sys.argv[1]
connection = pika.BlockingConnection(pika.URLParameters(os.environ["AMQP_URL"]))
channel = connection.channel()
channel.confirm_delivery()


def publish(body, **properties):
    channel.basic_publish(exchange, exchange, body, pika.BasicProperties(**properties))


publish(b"", headers={"msg_id": 2**40, "batch_no": "pika"})
publish(b"\x80\x04", headers={"msg_id": b"py-bytes", "batch_no": b"pika"})
publish(json.dumps({"msg_id": "py-заказ-😀", "batch_no": "pika"}))
publish(
    zlib.compress(b'{"msgID": "py-deflate", "batchNo": "pika"}'),
    content_type="application/json",
    content_encoding="deflate",
)
publish("plain text", message_id="py-property", headers={"batchNo": "pika", "msgID": None})
publish(
    "{}",
    content_encoding="utf-8",
    headers={
        "msgID": "py-typed",
        "batchNo": "pika",
        "price": decimal.Decimal("9.95"),
        "at": datetime.datetime(2024, 2, 29, 12, tzinfo=datetime.timezone.utc),
        "nested": {"list": [1, None, True]},
    },
)
connection.close()
