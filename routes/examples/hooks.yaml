# Steps of your own for one topic, without replacing a template.
# Copy this file into the folder baton.routes of every node, and name its routes in the settings:
#
#   baton.topics.orders.hooks:
#     before-identify: direct:orders-ids
#     before-store: direct:orders-redact
#     after-exhausted: direct:orders-alert
#
# The first two can see a message again after a crash, so keep them free of side effects.
# In both, `stop` drops the message, and a failure sends it to the dead queue.

# Gets each delivery as it was published, before it is split and its ids are read.
- route:
    id: orders-ids
    from:
      uri: direct:orders-ids
      steps:
        - filter: # One producer writes its order numbers in either letter case.
            simple: "${header.batchNo} != null"
            steps:
              - setHeader:
                  name: batchNo
                  simple: "${header.batchNo.toUpperCase()}"

# Gets each message with its ids, before duplicates are dropped.
- route:
    id: orders-redact
    from:
      uri: direct:orders-redact
      steps:
        - filter:
            simple: "${header.batchNo} startsWith 'TEST-'"
            steps:
              - stop: {} # It is acknowledged, and counted as filtered.
        - removeHeader: # The message is stored, and later handled, without it.
            name: cardNumber

# Gets a message once it has used up its attempts. The header batonOutcome is parked or dead.
- route:
    id: orders-alert
    from:
      uri: direct:orders-alert
      steps:
        - log:
            loggingLevel: ERROR
            message: "Order ${header.batchNo}: ${header.msgID} is ${header.batonOutcome}. ${exception.message}"
