package io.baton.rig;

import io.baton.demo.Loopback;
import io.baton.demo.Resource;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A link to a loopback port that a test can cut, silence or slow down. */
public final class TcpProxy implements Resource {
  private static final int CHUNK_BYTES = 32 * 1024;
  private static final int CHUNKS_IN_FLIGHT = 256;

  /** No bytes means the end of the stream. */
  private record Chunk(byte[] bytes, long dueNanos) {}

  private final int target;
  private final int port = Loopback.freePort();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong turns = new AtomicLong();
  private ServerSocket listener;
  private boolean silent;
  private volatile long delayNanos;

  public TcpProxy(int targetLoopbackPort) {
    target = targetLoopbackPort;
    listen();
  }

  public int port() {
    return port;
  }

  /** Closes every connection, and refuses new ones. */
  public synchronized void cut() {
    discard(listener);
    sockets.forEach(this::discard);
    silent = false;
    notifyAll();
  }

  /** Forwards nothing and closes nothing, also for new connections. What is sent waits. */
  public synchronized void silence() {
    silent = true;
    listen();
  }

  /** Ends a cut or a silence. Connections that outlasted a silence go on with no byte lost. */
  public synchronized void heal() {
    silent = false;
    listen();
    notifyAll();
  }

  /** Adds this latency in each direction, without limiting what is in flight to one packet. */
  public void delay(Duration oneWay) {
    delayNanos = oneWay.toNanos();
  }

  /** How often the server has begun to answer a client. */
  public long roundTrips() {
    return turns.get();
  }

  private synchronized void listen() {
    if (threads.isShutdown() || (listener != null && !listener.isClosed())) {
      return;
    }
    try {
      ServerSocket opened = new ServerSocket();
      opened.setReuseAddress(true);
      opened.bind(Loopback.address(port), 256);
      listener = opened;
      spawn(() -> accept(opened));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept(ServerSocket from) throws IOException {
    while (!from.isClosed()) {
      Socket client = from.accept();
      Socket server = new Socket();
      synchronized (this) {
        if (from.isClosed()) {
          client.close();
          return;
        }
        sockets.add(client);
        sockets.add(server);
      }
      spawn(() -> connect(client, server));
    }
  }

  private void connect(Socket client, Socket server) throws InterruptedException {
    awaitVoice();
    try {
      server.connect(Loopback.address(target));
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
    } catch (IOException refused) {
      discard(client);
      discard(server);
      return;
    }
    AtomicBoolean asked = new AtomicBoolean();
    forward(client, server, () -> asked.set(true));
    forward(server, client, () -> turns.addAndGet(asked.getAndSet(false) ? 1 : 0));
  }

  private void forward(Socket from, Socket to, Runnable onRead) {
    BlockingQueue<Chunk> wire = new ArrayBlockingQueue<>(CHUNKS_IN_FLIGHT);
    spawn(() -> read(from, wire, onRead));
    spawn(() -> write(wire, to));
  }

  private void read(Socket from, BlockingQueue<Chunk> wire, Runnable onRead)
      throws InterruptedException {
    byte[] buffer = new byte[CHUNK_BYTES];
    int count;
    do {
      try {
        count = Math.max(0, from.getInputStream().read(buffer));
      } catch (IOException broken) {
        count = 0;
      }
      onRead.run();
      wire.put(new Chunk(Arrays.copyOf(buffer, count), System.nanoTime() + delayNanos));
    } while (count > 0);
  }

  /** Goes on to the end of the stream even if nobody listens, so that the reader never sticks. */
  private void write(BlockingQueue<Chunk> wire, Socket to) throws InterruptedException {
    Chunk chunk;
    do {
      chunk = wire.take();
      for (long left; (left = chunk.dueNanos() - System.nanoTime()) > 0; ) {
        LockSupport.parkNanos(left);
      }
      awaitVoice();
      try {
        to.getOutputStream().write(chunk.bytes());
      } catch (IOException broken) {
        discard(to);
      }
    } while (chunk.bytes().length > 0);
    discard(to);
  }

  private synchronized void awaitVoice() throws InterruptedException {
    while (silent) {
      wait();
    }
  }

  private interface Job {
    void run() throws IOException, InterruptedException;
  }

  private void spawn(Job job) {
    try {
      threads.execute(
          () -> {
            try {
              job.run();
            } catch (IOException | InterruptedException ended) {
              // The link was cut, or the proxy closed.
            }
          });
    } catch (RejectedExecutionException closed) {
      // Closing has already ended the connection that this job was for.
    }
  }

  private void discard(Closeable socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // It is closed either way.
    }
  }

  @Override
  public synchronized void close() {
    cut();
    threads.shutdownNow();
  }
}
