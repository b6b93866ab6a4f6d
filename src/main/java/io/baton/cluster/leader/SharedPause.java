package io.baton.cluster.leader;

import io.baton.broker.Notice;
import io.baton.broker.NoticePublisher;
import io.baton.ledger.OperatorCommands;
import java.io.IOException;
import java.util.Map;

/** Whether a topic with a leader is paused. Every pulse carries the latest command. */
final class SharedPause {
  private static final String TYPE = "pause";

  private final OperatorCommands commands;
  private final NoticePublisher notices;
  private volatile OperatorCommands.Pause pause;

  SharedPause(OperatorCommands commands, NoticePublisher notices) {
    this.commands = commands;
    this.notices = notices;
    pause = commands.pause();
  }

  boolean isOn() {
    return pause.on();
  }

  void order(boolean on) throws IOException, InterruptedException {
    OperatorCommands.Pause ordered =
        new OperatorCommands.Pause(on, Math.max(System.currentTimeMillis(), pause.version() + 1));
    notices.sendConfirmed(new Notice(TYPE, fields(ordered)));
    adopt(ordered);
  }

  Map<String, Object> news() {
    return fields(pause);
  }

  private static Map<String, Object> fields(OperatorCommands.Pause pause) {
    return Map.of("paused", pause.on(), "pauseVersion", pause.version());
  }

  void hear(Notice notice) {
    adopt(new OperatorCommands.Pause(notice.flag("paused"), notice.number("pauseVersion")));
  }

  /** Of two commands in the same millisecond, the pause wins, so that all nodes agree. */
  private synchronized void adopt(OperatorCommands.Pause heard) {
    if (heard.version() > pause.version()
        || (heard.version() == pause.version() && heard.on() && !pause.on())) {
      commands.keep(heard);
      pause = heard;
    }
  }
}
