package io.baton.app;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Finds Baton's version. {@link Package} does not know it if the jar was unpacked with unzip. */
final class Version {
  private Version() {}

  static String fromManifest() {
    try {
      for (URL url : Collections.list(ClassLoader.getSystemResources(JarFile.MANIFEST_NAME))) {
        try (InputStream in = url.openStream()) {
          Attributes manifest = new Manifest(in).getMainAttributes();
          if ("Baton".equals(manifest.getValue(Attributes.Name.IMPLEMENTATION_TITLE))) {
            return manifest.getValue(Attributes.Name.IMPLEMENTATION_VERSION);
          }
        }
      }
      return "(unknown version)"; // Classes that are run from a build folder have no manifest.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
