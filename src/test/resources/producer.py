"""A producer that knows nothing of Baton or Java: producer.py EXCHANGE < messages.

Each line of input is a msgID, a batchNo and a body, with tabs between them. The exit status is 0
once the broker has confirmed them all. It does not wait for each confirm, which would be slow.
"""

import os
import sys

import pika

exchange = sys.argv[1]
messages = [line.rstrip("\n").split("\t") for line in sys.stdin]
unconfirmed = set(range(1, len(messages) + 1))


def publish(channel):
    channel.add_on_close_callback(stop)
    channel.confirm_delivery(confirmed)
    for msg_id, batch_no, body in messages:
        properties = pika.BasicProperties(
            content_type="application/json",
            delivery_mode=2,
            headers={"msgID": msg_id, "batchNo": batch_no},
        )
        channel.basic_publish(exchange, exchange, body.encode(), properties)


def confirmed(frame):
    if isinstance(frame.method, pika.spec.Basic.Nack):
        stop(None, "The broker refused a message.")
        return
    last = frame.method.delivery_tag
    unconfirmed.difference_update(range(1, last + 1) if frame.method.multiple else [last])
    if not unconfirmed:
        connection.close()


def stop(_source, reason):
    print(repr(reason))
    connection.ioloop.stop()


connection = pika.SelectConnection(
    pika.URLParameters(os.environ["AMQP_URL"]),
    on_open_callback=lambda opened: opened.channel(on_open_callback=publish),
    on_open_error_callback=stop,
    on_close_callback=stop,
)
connection.ioloop.start()
sys.exit(1 if unconfirmed else 0)
