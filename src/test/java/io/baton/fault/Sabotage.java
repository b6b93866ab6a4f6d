package io.baton.fault;

import static net.bytebuddy.matcher.ElementMatchers.named;

import io.baton.ledger.model.Fenced;
import io.baton.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.DynamicType;

/** Takes a safeguard out of a node from outside, since the product has no switch for that. */
final class Sabotage {
  private final Map<Class<?>, DynamicType.Builder<?>> patches = new HashMap<>();

  private Sabotage() {}

  /** The node takes its lease for granted, keeps its batches, and ignores the ledger's refusals. */
  static Sabotage noFencing() throws ClassNotFoundException {
    return new Sabotage()
        .patch("cluster.Freshness", "isFresh", AlwaysTrue.class)
        .patch("cluster.Freshness", "end", Skip.class)
        .patch("cluster.claim.ClaimTenure", "wants", AlwaysTrue.class)
        .patch("ledger.Roster$Roll", "has", AlwaysTrue.class)
        .patch("ledger.Outcomes", "handled", IgnoreFence.class);
  }

  /** The node finds no id in the ledger. */
  static Sabotage noDeduplication() throws ClassNotFoundException {
    return new Sabotage().patch("ledger.Arrivals", "known", FindNothing.class);
  }

  private Sabotage patch(String className, String method, Class<?> advice)
      throws ClassNotFoundException {
    Class<?> type = Class.forName("io.baton." + className);
    if (TypeDescription.ForLoadedType.of(type)
        .getDeclaredMethods()
        .filter(named(method))
        .isEmpty()) {
      throw new IllegalStateException(className + " no longer has a method " + method);
    }
    DynamicType.Builder<?> sofar = patches.computeIfAbsent(type, new ByteBuddy()::redefine);
    patches.put(type, sofar.visit(Advice.to(advice).on(named(method))));
    return this;
  }

  /** Writes an agent with the patched classes, and returns the JVM option that loads it. */
  String jvmOption(Rig rig) throws IOException {
    Path jar = rig.scope().folder("sabotage").resolve("agent.jar");
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", PatchAgent.class.getName());
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
      out.putNextEntry(new JarEntry(path(PatchAgent.class) + ".class"));
      out.write(ClassFileLocator.ForClassLoader.read(PatchAgent.class));
      for (Map.Entry<Class<?>, DynamicType.Builder<?>> patch : patches.entrySet()) {
        out.putNextEntry(new JarEntry(PatchAgent.FOLDER + path(patch.getKey())));
        out.write(patch.getValue().make().getBytes());
      }
    }
    return "-javaagent:" + jar;
  }

  private static String path(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  static final class AlwaysTrue {
    @Advice.OnMethodExit
    static void exit(@Advice.Return(readOnly = false) boolean answer) {
      answer = true;
    }
  }

  static final class Skip {
    @Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class)
    static boolean enter() {
      return true;
    }
  }

  static final class IgnoreFence {
    @Advice.OnMethodExit(onThrowable = Fenced.class)
    static void exit(@Advice.Thrown(readOnly = false) Throwable thrown) {
      thrown = null;
    }
  }

  static final class FindNothing {
    @Advice.OnMethodExit
    static void exit(@Advice.Return(readOnly = false) List<?> found) {
      found = List.of();
    }
  }
}
