package io.baton.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.baton.config.Settings;
import io.baton.demo.Call;
import io.baton.demo.Database;
import io.baton.demo.Sent;
import io.baton.demo.Verdict;
import io.baton.rig.Rig;
import io.baton.support.RecordedFatalErrors;
import io.baton.support.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Import;

/** The engine without the package app, several times over in this test's own JVM. */
@Tag("all")
class OneJvmIT {
  @RegisterExtension final Rig rig = new Rig();

  @EnableAutoConfiguration
  @EnableConfigurationProperties(Settings.class)
  @ComponentScan({
    "io.baton.config",
    "io.baton.route",
    "io.baton.broker",
    "io.baton.intake",
    "io.baton.call",
    "io.baton.cluster",
    "io.baton.runtime"
  })
  @Import(RecordedFatalErrors.class)
  static class Host {}

  @Test
  void nodesShareTheWorkAndNoneEndsTheJvm() {
    Database ledger = rig.postgres();
    ConfigurableApplicationContext a = start("a", ledger);
    ConfigurableApplicationContext b = start("b", ledger);
    Rig.await("both ready").until(() -> isReady(a) && isReady(b));

    ConfigurableApplicationContext stranger = start("c", rig.h2File());
    Rig.await("the stranger refused").until(() -> !fatalErrors(stranger).isEmpty());
    assertThat(fatalErrors(stranger).get(0))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("another ledger");
    stranger.close();

    rig.producer().publish(Sent.orders(40, 1, 5));
    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
    assertThat(rig.recorder().calls()).extracting(Call::node).contains("a", "b");

    assertThat(fatalErrors(a)).isEmpty();
    a.close();
    rig.producer().publish(Sent.orders(40, 6, 10));
    assertThat(rig.awaitVerdict()).matches(Verdict::isClean);
    assertThat(fatalErrors(b)).isEmpty();
  }

  private ConfigurableApplicationContext start(String id, Database ledger) {
    Map<String, Object> settings = new HashMap<>(rig.broker().settings());
    settings.putAll(ledger.settings());
    settings.put("baton.node.id", id);
    settings.put("baton.routes", rig.folder(id).toString());
    settings.put("baton.topics." + rig.topic() + ".handler", rig.recorder().url().toString());
    settings.put("camel.main.name", "baton-" + id);
    settings.put("camel.main.routes-include-pattern", "false");
    settings.put("spring.flyway.enabled", "false");
    settings.put("spring.main.banner-mode", "off");
    ConfigurableApplicationContext node =
        new SpringApplicationBuilder(Host.class)
            .web(WebApplicationType.NONE)
            .properties(settings)
            .run();
    rig.scope().onClose(node::close);
    return node;
  }

  private static boolean isReady(ConfigurableApplicationContext node) {
    return node.getBean(Node.class).topics().get(0).whyNotReady().isEmpty();
  }

  private static List<Throwable> fatalErrors(ConfigurableApplicationContext node) {
    return node.getBean(RecordedFatalErrors.class).all();
  }
}
