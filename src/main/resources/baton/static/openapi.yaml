openapi: 3.1.0
info:
  title: Baton
  version: 0.2.0
  description: |
    Looks into a topic, frees its stuck batches, and publishes to it. Ids go in the query,
    percent-encoded, since they can hold `/`.

    Under the strategy `claim`, every call works on any node. Under `pinned` and `lowest-ip`, a
    standby answers the calls about batches and messages with 409, and names the leader.
servers:
  - url: .
    description: The node that served this file.
security:
  - {}
  - token: []

paths:
  /api/topics:
    get:
      operationId: listTopics
      summary: The counts of every topic that has started on this node
      responses:
        "200":
          description: All of them, on one page.
          content: {application/json: {schema: {$ref: "#/components/schemas/TopicPage"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: getTopic
      summary: A topic's counts, across nodes
      responses:
        "200":
          description: The counts. A standby gives those of its own ledger.
          content: {application/json: {schema: {$ref: "#/components/schemas/Topic"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/pause:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: pause
      summary: Stop handing the topic's messages to the handler, on all nodes
      description: Waits up to 5 s for running calls. The pause stands even if they take longer.
      parameters:
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: The counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Topic"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/resume:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: resume
      summary: End a pause
      parameters:
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: The counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Topic"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/nodes:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: listNodes
      summary: The topic's nodes
      responses:
        "200":
          description: All of them, on one page.
          content: {application/json: {schema: {$ref: "#/components/schemas/NodePage"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/pin:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: movePin
      summary: Move the pin, from any node
      parameters:
        - name: ip
          in: query
          required: true
          description: An IPv4 or IPv6 address. One that no live node has is accepted, with a warning.
          schema: {type: string}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: The new pin.
          content: {application/json: {schema: {$ref: "#/components/schemas/Pin"}}}
        "409": {$ref: "#/components/responses/Problem", description: The strategy is not `pinned`.}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/message:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: getMessage
      summary: What the ledger knows of a message
      parameters: [{$ref: "#/components/parameters/anyID"}, {$ref: "#/components/parameters/deadID"}]
      responses:
        "200":
          description: The message, without its body.
          content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/messages:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: publish
      summary: Publish a message
      description: |
        The body goes unchanged to the topic's exchange, with its `Content-Type` and
        `Content-Encoding`. Other headers become the message's, but for those of the request itself,
        such as `Host`, `Cookie` and `Authorization`. Their values are UTF-8, and percent-encoding is
        undone, so send `%` as `%25`.
      parameters:
        - name: msgID
          in: header
          description: Needed unless the topic finds it elsewhere, such as in a JSON body.
          schema: {type: string}
        - name: batchNo
          in: header
          description: A message without one is a batch of one.
          schema: {type: string}
      requestBody:
        content: {"*/*": {}}
      responses:
        "202":
          description: The broker has confirmed it. A duplicate gets 202 too, and is dropped later.
        "400": {$ref: "#/components/responses/Problem", description: Its ids or sequence number cannot be read.}
        "409": {$ref: "#/components/responses/Problem", description: A dead message has this id and another body.}
        "413": {$ref: "#/components/responses/Problem", description: The body is over 32 MiB or the broker's limit.}
        "503":
          $ref: "#/components/responses/Problem"
          description: It was not confirmed, but may have been taken. Send it again with the same `msgID`.
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/batches:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: listBatches
      summary: The batches that have waiting messages, that are parked, or that a node owns
      parameters:
        - name: state
          in: query
          schema: {type: string, enum: [waiting, parked], default: waiting}
        - name: owner
          in: query
          description: A node's id. Give it in place of `state`.
          schema: {type: string}
        - {$ref: "#/components/parameters/after"}
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/BatchPage"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/batch:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: getBatch
      summary: One batch, with the message at its head
      parameters:
        - $ref: "#/components/parameters/batchNo"
        - $ref: "#/components/parameters/memberID"
      responses:
        "200":
          description: The batch.
          content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/batch/retry:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: retry
      summary: Try the head of a batch now
      parameters:
        - $ref: "#/components/parameters/batchNo"
        - $ref: "#/components/parameters/memberID"
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: The batch as it was before the try.
          content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}
        "409": {$ref: "#/components/responses/Problem", description: "Nothing waits, or this node is a standby."}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/batch/skip:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: skip
      summary: Move the head of a batch to the dead queue
      parameters:
        - $ref: "#/components/parameters/batchNo"
        - $ref: "#/components/parameters/msgID"
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: The message is in the dead queue.
          content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}
        "202":
          description: Its owner has not got to it within 5 s. The order stands.
          content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}
        "409":
          $ref: "#/components/responses/Problem"
          description: The message is not the head, a running call has handled it, or this node is a standby.
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/batch/skip-gap:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: skipGap
      summary: Stop waiting for a sequence number, and go on at the first early message
      parameters:
        - {name: batchNo, in: query, required: true, schema: {type: string}}
        - name: missing
          in: query
          required: true
          description: The batch's `gap.missing`.
          schema: {type: integer, format: int64}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: The batch.
          content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}
        "409": {$ref: "#/components/responses/Problem", description: The batch does not wait for that number.}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/message/content:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: getContent
      summary: The headers and body of a waiting, dead or archived message
      parameters:
        - {$ref: "#/components/parameters/anyID"}
        - {$ref: "#/components/parameters/deadID"}
        - {name: body, in: query, description: False leaves the body out., schema: {type: boolean, default: true}}
      responses:
        "200":
          description: The content.
          content: {application/json: {schema: {$ref: "#/components/schemas/Content"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/message/body:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: getBody
      summary: The bytes of that body, as a download
      parameters:
        - {$ref: "#/components/parameters/anyID"}
        - {$ref: "#/components/parameters/deadID"}
      responses:
        "200":
          description: The bytes.
          content: {application/octet-stream: {}}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: correct
      summary: Replace the body of a waiting or dead message
      description: Its ids, headers and place stay. No call begins with the old body after the answer.
      parameters:
        - {$ref: "#/components/parameters/anyID"}
        - {$ref: "#/components/parameters/deadID"}
        - {$ref: "#/components/parameters/reason"}
      requestBody:
        content: {application/octet-stream: {}}
      responses:
        "200":
          description: The message.
          content: {application/json: {schema: {$ref: "#/components/schemas/Message"}}}
        "409": {$ref: "#/components/responses/Problem", description: "It is finished, its batch's owner has not let go in 5 s, or the strategy is not claim."}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/batch/messages:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: listBatchMessages
      summary: A batch's archived and waiting messages, in order
      parameters:
        - {$ref: "#/components/parameters/batchNo"}
        - {$ref: "#/components/parameters/memberID"}
        - {$ref: "#/components/parameters/after"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/MessagePage"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/batches/retry:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: retryAll
      summary: Try every parked and retrying batch now
      parameters:
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: How many they are.
          content: {application/json: {schema: {$ref: "#/components/schemas/Retried"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/batch/discard:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: discard
      summary: Finish a batch's messages up to one, without a call
      parameters:
        - {$ref: "#/components/parameters/batchNo"}
        - {name: through, in: query, required: true, description: The msgID of the last., schema: {type: string}}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: How many they were.
          content: {application/json: {schema: {$ref: "#/components/schemas/Discarded"}}}
        "409": {$ref: "#/components/responses/Problem", description: "That message does not wait there, the owner has not let go in 5 s, or the strategy is not claim."}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/replay:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: replay
      summary: Put the archived messages that finished in a time at the ends of their batches
      parameters:
        - {name: since, in: query, required: true, schema: {type: string, format: date-time}}
        - {name: until, in: query, description: Now by default., schema: {type: string, format: date-time}}
        - {name: batchNo, in: query, description: All batches by default., schema: {type: string}}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: It has ended.
          content: {application/json: {schema: {$ref: "#/components/schemas/Replayed"}}}
        "409": {$ref: "#/components/responses/Problem", description: "The topic has no archive, another replay runs, or the strategy is not claim."}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/audit:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: listActs
      summary: Operators' acts, the newest first
      parameters:
        - {$ref: "#/components/parameters/after"}
        - {$ref: "#/components/parameters/limit"}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/ActPage"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/dead:
    parameters: [{$ref: "#/components/parameters/topic"}]
    get:
      operationId: listDead
      summary: The dead messages, oldest first
      description: |
        Puts no message at risk. It reads the ledger's copies, and may first pass through the whole
        queue to bring them up to date, so do not poll it.
      parameters:
        - name: after
          in: query
          description: The `next` of the page before. It is an offset, so pages shift after a redrive.
          schema: {type: integer, minimum: 0, default: 0}
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/DeadPage"}}}
        "409": {$ref: "#/components/responses/Problem", description: Another call or consumer kept the queue for 10 s.}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteDead
      summary: Remove dead messages for good
      description: It needs one of `msgID`, `deadID` and `diedOf`.
      parameters:
        - {$ref: "#/components/parameters/anyID"}
        - {$ref: "#/components/parameters/deadID"}
        - {$ref: "#/components/parameters/diedOf"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: How many they were.
          content: {application/json: {schema: {$ref: "#/components/schemas/Deleted"}}}
        default: {$ref: "#/components/responses/Problem"}

  /api/topics/{topic}/dead/redrive:
    parameters: [{$ref: "#/components/parameters/topic"}]
    post:
      operationId: redrive
      summary: Move dead messages to the intake, where each joins the end of its batch
      description: Without `msgID`, `deadID` and `diedOf`, all are moved.
      parameters:
        - {$ref: "#/components/parameters/anyID"}
        - {$ref: "#/components/parameters/deadID"}
        - {$ref: "#/components/parameters/diedOf"}
        - {$ref: "#/components/parameters/reason"}
      responses:
        "200":
          description: How many were moved.
          content: {application/json: {schema: {$ref: "#/components/schemas/Redriven"}}}
        "409": {$ref: "#/components/responses/Problem", description: Another call or consumer kept the queue for 10 s.}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: The value of `baton.api.token`, or of one of `baton.api.tokens`. A node without one listens only on loopback.

  parameters:
    topic: {name: topic, in: path, required: true, schema: {type: string}}
    msgID: {name: msgID, in: query, required: true, schema: {type: string}}
    batchNo:
      name: batchNo
      in: query
      description: Without it, the batch is that of the message `msgID`.
      schema: {type: string}
    memberID:
      name: msgID
      in: query
      description: A message of the batch, in place of `batchNo`.
      schema: {type: string}
    anyID: {name: msgID, in: query, schema: {type: string}}
    deadID: {name: deadID, in: query, description: "Names one dead message, in place of `msgID`.", schema: {type: string}}
    diedOf: {name: diedOf, in: query, description: A text that the dead message's reason contains., schema: {type: string}}
    reason: {name: reason, in: query, description: "Why you do this, for the audit.", schema: {type: string, maxLength: 1000}}
    after: {name: after, in: query, description: The `next` of the page before., schema: {type: string, default: ""}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}

  responses:
    Problem:
      description: |
        | Status | Cause |
        |---|---|
        | 400 | A parameter is missing or malformed. |
        | 401 | The token is missing or wrong. |
        | 403 | The token's role lacks the right, another web site made the request, or it names another host than loopback and no token is set. |
        | 404 | There is no such topic, batch or message. |
        | 409 | The state does not allow it, or this node is a standby. |
        | 503 | The database or the broker is away, or the topic has not started. |
      content:
        application/problem+json:
          schema:
            type: object
            description: An RFC 9457 problem.
            properties:
              type: {type: string, format: uri-reference}
              title: {type: string}
              status: {type: integer}
              detail: {type: string, description: Names the cause.}
              instance: {type: [string, "null"], format: uri-reference}

  schemas:
    Topic:
      type: object
      required: [topic, strategy, leader, leaderIp, pin, paused, waiting, oldestWaitingSeconds, handled, dead, parked, duplicates, conflicts, unbatched, filtered, mixedPriorities, queued, inDeadQueue, handler, problems, acts]
      properties:
        topic: {type: string}
        strategy: {type: string, enum: [claim, pinned, lowest-ip]}
        leader:
          type: [string, "null"]
          description: The node's id. Null under `claim`, and while none leads.
        leaderIp: {type: [string, "null"]}
        pin: {type: [string, "null"], description: Null except under `pinned`.}
        paused: {type: boolean}
        waiting: {type: integer, format: int64, description: Unfinished messages in the ledger.}
        oldestWaitingSeconds: {type: number, description: The age of the oldest of them. 0 if none waits.}
        handled: {type: integer, format: int64, description: Messages ever handled.}
        dead: {type: integer, format: int64, description: Messages that ever died. A redrive does not lower it.}
        parked: {type: integer, format: int64, description: Batches that are parked now.}
        duplicates: {type: integer, format: int64}
        conflicts: {type: integer, format: int64, description: Known ids that came with another body or batch.}
        unbatched: {type: integer, format: int64, description: Messages without the batchNo that the settings look for.}
        filtered: {type: integer, format: int64, description: Messages that the filter or a hook turned down.}
        mixedPriorities: {type: integer, format: int64, description: Deliveries that the broker ranks apart from the one before.}
        queued: {type: [integer, "null"], format: int64, description: Messages that wait in the intake and the source queue. Null while the broker does not say.}
        inDeadQueue: {type: [integer, "null"], format: int64, description: Messages in the dead queue now. Null while the broker does not say.}
        handler: {type: string, enum: [up, down], description: Down while this node's calls show an outage of the handler's service.}
        problems: {type: array, items: {type: string}, description: Why work is held up. Empty while the topic is idle or flowing.}
        acts: {type: array, items: {$ref: "#/components/schemas/Progress"}, description: The long acts that run on this node.}

    Node:
      type: object
      required: [id, ip, state, batches, silentMillis]
      properties:
        id: {type: string}
        ip: {type: string}
        state: {type: string, enum: [working, leaving, relieved, leader, standby]}
        batches: {type: [integer, "null"], format: int64, description: How many it owns. Null if unknown.}
        silentMillis: {type: integer, format: int64, description: How long ago it was last heard of.}

    Pin:
      type: object
      required: [pin, warning]
      properties:
        pin: {type: string}
        warning: {type: [string, "null"], description: Given if no live node has the address.}

    Message:
      type: object
      required: [msgID, batchNo, state, position, attempts, lastError, failedOn, deadID, node, nodeIp, storedAt, nextAttemptAt, finishedAt]
      properties:
        msgID: {type: string}
        batchNo: {type: [string, "null"]}
        state: {type: string, enum: [waiting, early, handled, dead, discarded]}
        position: {type: [integer, "null"], format: int64, description: Its place in the batch. Null while it is early.}
        attempts: {type: integer}
        lastError: {type: [string, "null"]}
        failedOn: {type: [string, "null"], description: The node on which a waiting message has last failed.}
        deadID: {type: [string, "null"], description: Given by `getMessage` while it is in the dead queue.}
        node: {type: [string, "null"], description: The node that finished it.}
        nodeIp: {type: [string, "null"]}
        storedAt: {type: string, format: date-time}
        nextAttemptAt: {type: [string, "null"], format: date-time}
        finishedAt: {type: [string, "null"], format: date-time}

    Batch:
      type: object
      required: [batchNo, state, owner, ownerIp, epoch, backlog, head, gap]
      properties:
        batchNo: {type: [string, "null"], description: Null for a message that has none.}
        state: {type: string, enum: [idle, waiting, retrying, parked]}
        owner: {type: [string, "null"], description: A node's id. A batch that has been idle for a minute has none.}
        ownerIp: {type: [string, "null"]}
        epoch: {type: [integer, "null"], format: int64}
        backlog: {type: integer, format: int64}
        head:
          description: The next message to be handled.
          oneOf: [{$ref: "#/components/schemas/Message"}, {type: "null"}]
        gap:
          description: Given while a sequence number is missing.
          oneOf: [{$ref: "#/components/schemas/Gap"}, {type: "null"}]

    Gap:
      type: object
      required: [missing, error, firstEarly, firstEarlyMsgID]
      properties:
        missing: {type: integer, format: int64}
        error: {type: string}
        firstEarly: {type: integer, format: int64, description: The number of the first message behind the gap.}
        firstEarlyMsgID: {type: string}

    Dead:
      type: object
      required: [deadID, msgID, batchNo, reason, contentType, bytes, preview]
      properties:
        deadID: {type: string}
        msgID: {type: [string, "null"], description: Null if its ids cannot be read.}
        batchNo: {type: [string, "null"]}
        reason: {type: string}
        contentType: {type: [string, "null"]}
        bytes: {type: integer, description: The size of its body.}
        preview: {type: string, description: "The first 256 bytes, read as UTF-8."}

    Redriven:
      type: object
      required: [redriven]
      properties:
        redriven: {type: integer}

    Deleted:
      type: object
      required: [deleted]
      properties:
        deleted: {type: integer}

    Retried:
      type: object
      required: [retried]
      properties:
        retried: {type: integer}

    Discarded:
      type: object
      required: [discarded]
      properties:
        discarded: {type: integer, format: int64}

    Replayed:
      type: object
      required: [replayed, passedOver]
      properties:
        replayed: {type: integer, format: int64}
        passedOver: {type: integer, format: int64}

    Progress:
      type: object
      required: [act, done]
      properties:
        act: {type: string}
        done: {type: integer, format: int64}

    Content:
      type: object
      required: [state, bytes, headers]
      properties:
        state: {type: string}
        bytes: {type: integer}
        headers: {type: object}
        body: {description: "The published JSON, digit for digit."}
        bodyBase64: {type: string, description: Any other body.}

    Act:
      type: object
      required: [at, who, act, subject, reason, result, node]
      properties:
        at: {type: string, format: date-time}
        who: {type: string}
        act: {type: string}
        subject: {type: string}
        reason: {type: [string, "null"]}
        result: {type: [string, "null"], description: "Null while it runs, or if its node has died."}
        node: {type: string}

    MessagePage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Message"}}
        next: {$ref: "#/components/schemas/Next"}

    ActPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Act"}}
        next: {$ref: "#/components/schemas/Next"}

    TopicPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Topic"}}
        next: {$ref: "#/components/schemas/Next"}

    NodePage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Node"}}
        next: {$ref: "#/components/schemas/Next"}

    BatchPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Batch"}}
        next: {$ref: "#/components/schemas/Next"}

    DeadPage:
      type: object
      required: [items, next, total, redriving]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Dead"}}
        next: {$ref: "#/components/schemas/Next"}
        total: {type: integer, format: int64, description: Messages in the whole queue.}
        redriving:
          type: [integer, "null"]
          format: int32
          description: How many messages the redrive that runs on this node has moved so far. Null if none runs.

    Next:
      type: [string, "null"]
      description: Pass it as `after` for the following page. Null on the last.
