package io.baton.fault;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** Runs inside a node, and loads the classes of a {@link Sabotage} in place of the jar's. */
public final class PatchAgent implements ClassFileTransformer {
  static final String FOLDER = "patched/";

  public static void premain(String options, Instrumentation instrumentation) {
    instrumentation.addTransformer(new PatchAgent());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    if (name == null || !name.startsWith("io/baton/")) {
      return null;
    }
    try (InputStream patched = ClassLoader.getSystemResourceAsStream(FOLDER.concat(name))) {
      return patched == null ? null : patched.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
