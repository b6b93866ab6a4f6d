package io.baton.rig;

import io.baton.demo.NodeProcess;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** A node process, with what a test may do to it. */
public final class Node extends NodeProcess {
  Node(Launch launch) {
    super(launch);
  }

  @Override
  public Node awaitReady() {
    super.awaitReady();
    return this;
  }

  /** Waits for a node that should end by itself, and returns its exit status. */
  public int awaitExit() {
    return process().awaitExit();
  }

  /** A clean stop: sends SIGTERM, waits, and returns the exit status. */
  public int stop() {
    return process().stop();
  }

  /** {@code kill -9}. */
  public void kill() {
    process().kill();
  }

  /** SIGSTOP: the node's sockets stay open, and it does nothing. */
  public void freeze() {
    process().signal("STOP");
  }

  /** SIGCONT. */
  public void thaw() {
    process().signal("CONT");
  }

  /** All that this process has printed so far. */
  public String log() {
    return process().log();
  }

  public HttpResponse<String> post(String pathAndQuery) {
    return send(
        HttpRequest.newBuilder(uri(pathAndQuery)).POST(HttpRequest.BodyPublishers.noBody()));
  }

  /** Attaches to the process. Close the result before the node stops. */
  public Jmx jmx() {
    return new Jmx(process().pid());
  }
}
