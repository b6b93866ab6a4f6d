package io.baton.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.support.Causes;
import io.baton.support.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.camel.CamelContext;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.spi.Resource;
import org.apache.camel.spi.RoutesBuilderLoader;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.xml.io.XmlPullParserLocationException;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.springframework.core.io.InputStreamSource;
import org.springframework.util.FileCopyUtils;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** One YAML or XML file of routes, and the words for what is wrong with it. */
final class RouteFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final String CURE = "Mend the file, or move it out of the folder baton.routes.";

  /** Camel passes over a document with any other root in silence. */
  private static final List<String> XML_ROOTS =
      List.of(
          ("routes route routeTemplates routeTemplate templatedRoutes templatedRoute rests rest"
                  + " routeConfigurations routeConfiguration dataFormats camel beans")
              .split(" "));

  private final String name;
  private final byte[] content;

  RouteFile(String name, InputStreamSource source) {
    this.name = name;
    try (InputStream in = source.getInputStream()) {
      content = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw new Refusal("The route file " + name + " cannot be read: " + e, CURE, e);
    }
    if (content.length > MAX_BYTES) {
      throw new Refusal("The route file " + name + " is larger than 1 MiB.", "Split it up.");
    }
  }

  String name() {
    return name;
  }

  boolean isCopyOf(RouteFile other) {
    return Arrays.equals(content, other.content);
  }

  /** The file's routes, or nothing if it holds only comments. */
  Optional<RoutesBuilder> parse(CamelContext camel) throws Exception {
    boolean xml = name.toLowerCase(Locale.ROOT).endsWith(".xml");
    if (xml) {
      checkXml();
    } else if (isEmptyYaml()) {
      return Optional.empty();
    }
    RoutesBuilderLoader loader =
        PluginHelper.getRoutesLoader(camel).getRoutesLoader(xml ? "xml" : "yaml");
    Resource resource = ResourceHelper.fromBytes(name, xml ? content : yamlAsUtf8());
    loader.preParseRoute(resource);
    RoutesBuilder builder = loader.loadRoutesBuilder(resource);
    if (builder == null) {
      throw new IllegalArgumentException("Camel cannot read it. Save it as UTF-8.");
    }
    return Optional.of(builder);
  }

  /** One of Camel's two passes over YAML ignores the byte order mark. */
  private byte[] yamlAsUtf8() throws IOException {
    return FileCopyUtils.copyToString(new YamlUnicodeReader(new ByteArrayInputStream(content)))
        .getBytes(UTF_8);
  }

  private boolean isEmptyYaml() {
    Optional<Node> root =
        new Compose(LoadSettings.builder().build())
            .composeInputStream(new ByteArrayInputStream(content));
    if (root.isPresent() && !(root.get() instanceof SequenceNode)) {
      throw new IllegalArgumentException("It must be a list of entries such as '- route:'.");
    }
    return root.isEmpty();
  }

  /** Camel only warns of XML that is not well-formed, and goes on without its routes. */
  private void checkXml() throws IOException, SAXException, ParserConfigurationException {
    DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
    factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
    DocumentBuilder parser = factory.newDocumentBuilder();
    parser.setErrorHandler(new DefaultHandler());
    String root =
        parser.parse(new ByteArrayInputStream(content)).getDocumentElement().getLocalName();
    if (!XML_ROOTS.contains(root)) {
      throw new IllegalArgumentException(
          "Its root element is <" + root + ">, where Camel expects one such as <routes>.");
    }
  }

  Refusal broken(Exception failure) {
    int line = 0;
    String reason = StartFailures.reason(failure);
    // The innermost cause that knows a line is the most exact.
    for (Throwable cause : Causes.of(failure)) {
      if (cause instanceof MarkedYamlEngineException yaml) {
        line = yaml.getProblemMark().map(mark -> mark.getLine() + 1).orElse(line);
        reason = yaml.getCause() == null ? yaml.getProblem() : reason;
      } else if (cause instanceof SAXParseException xml) {
        line = xml.getLineNumber();
      } else if (cause instanceof XmlPullParserLocationException xml) {
        line = xml.getLineNumber();
      } else if (cause instanceof CharacterCodingException) {
        reason = "It is not UTF-8, nor UTF-16 with a byte order mark.";
      }
    }
    String place = line > 0 ? " at line " + line : "";
    return new Refusal(
        "The route file " + name + " is broken" + place + ": " + reason, CURE, failure);
  }
}
