package io.baton.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.baton.support.Causes;
import io.baton.support.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.dsl.xml.io.XmlRoutesBuilderLoader;
import org.apache.camel.dsl.yaml.YamlRoutesBuilderLoader;
import org.apache.camel.spi.Resource;
import org.apache.camel.spi.RoutesBuilderLoader;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.support.service.ServiceHelper;
import org.apache.camel.xml.io.XmlPullParserLocationException;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.springframework.core.io.InputStreamSource;
import org.springframework.util.FileCopyUtils;
import org.w3c.dom.Element;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** One YAML or XML file of routes, which can also explain what is wrong with it. */
final class RouteFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final String CURE = "Mend the file, or move it out of the folder baton.routes.";

  /** Camel passes over a document with any other root in silence. */
  private static final List<String> XML_ROOTS =
      List.of(
          ("routes route routeTemplates routeTemplate templatedRoutes templatedRoute rests rest"
                  + " routeConfigurations routeConfiguration dataFormats camel beans")
              .split(" "));

  /** The entries that act beyond their own file's routes. */
  private static final Pattern SHARED =
      Pattern.compile(
          "(?i)(bean|rest|.*template|.*configuration|data-?format|transformer|validator|component).*");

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

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RouteFile file && name.equals(file.name) && isCopyOf(file);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  boolean isBlank() {
    return new String(content, UTF_8).replace("\uFEFF", "").isBlank();
  }

  /** The kind of the first entry that other files may depend on, such as a template or a bean. */
  Optional<String> sharedEntry() {
    return blame(() -> isXml() ? xmlEntries() : yamlEntries()).stream()
        .filter(SHARED.asMatchPredicate())
        .findFirst();
  }

  private boolean isXml() {
    return name.toLowerCase(Locale.ROOT).endsWith(".xml");
  }

  RouteBuilder parse(CamelContext camel) throws Exception {
    if (isXml()) {
      xmlEntries();
    } else if (yamlEntries().isEmpty()) {
      return new RouteBuilder() {
        @Override
        public void configure() {}
      };
    }
    // Camel's shared loaders would remember a broken file by its name, and read it again for ever.
    RoutesBuilderLoader loader =
        isXml() ? new XmlRoutesBuilderLoader() : new YamlRoutesBuilderLoader();
    loader.setCamelContext(camel);
    ServiceHelper.startService(loader);
    Resource resource = ResourceHelper.fromBytes(name, isXml() ? content : yamlAsUtf8());
    loader.preParseRoute(resource);
    if (loader.loadRoutesBuilder(resource) instanceof RouteBuilder builder) {
      return builder;
    }
    throw new IllegalArgumentException("Camel cannot read it. Save it as UTF-8.");
  }

  /** One of Camel's two passes over YAML ignores the byte order mark. */
  private byte[] yamlAsUtf8() throws IOException {
    return FileCopyUtils.copyToString(new YamlUnicodeReader(new ByteArrayInputStream(content)))
        .getBytes(UTF_8);
  }

  private List<String> yamlEntries() {
    Optional<Node> root =
        new Compose(LoadSettings.builder().build())
            .composeInputStream(new ByteArrayInputStream(content));
    if (root.isEmpty()) {
      return List.of();
    }
    if (!(root.get() instanceof SequenceNode list)) {
      throw new NotAList(root.get());
    }
    List<String> entries = new ArrayList<>();
    for (Node item : list.getValue()) {
      if (!(item instanceof MappingNode entry) || entry.getValue().isEmpty()) {
        throw new NotAList(item);
      }
      entries.add(
          entry.getValue().get(0).getKeyNode() instanceof ScalarNode key ? key.getValue() : "");
    }
    return entries;
  }

  private static final class NotAList extends MarkedYamlEngineException {
    NotAList(Node node) {
      super(
          null,
          Optional.empty(),
          "It must be a list of entries such as '- route:'.",
          node.getStartMark());
    }
  }

  /** Camel only warns of XML that is not well-formed, and goes on without its routes. */
  private List<String> xmlEntries() throws IOException, SAXException, ParserConfigurationException {
    DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
    factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
    DocumentBuilder parser = factory.newDocumentBuilder();
    parser.setErrorHandler(new DefaultHandler());
    Element root = parser.parse(new ByteArrayInputStream(content)).getDocumentElement();
    String kind = root.getLocalName();
    if (!XML_ROOTS.contains(kind)) {
      throw new IllegalArgumentException(
          "Its root element is <" + kind + ">, where Camel expects one such as <routes>.");
    }
    if (!kind.equals("camel") && !kind.equals("beans")) {
      return List.of(kind);
    }
    List<String> entries = new ArrayList<>();
    for (var child = root.getFirstChild(); child != null; child = child.getNextSibling()) {
      if (child instanceof Element entry) {
        entries.add(entry.getLocalName());
      }
    }
    return entries;
  }

  /** Work whose failure is this file's fault. */
  interface Step {
    void run() throws Exception;
  }

  void run(Step step) {
    blame(
        () -> {
          step.run();
          return this;
        });
  }

  <T> T blame(Callable<T> step) {
    try {
      return step.call();
    } catch (Refusal e) {
      throw e;
    } catch (Exception | LinkageError | StackOverflowError e) {
      throw broken(e);
    }
  }

  private Refusal broken(Throwable failure) {
    int line = 0;
    String reason = RouteErrors.reason(failure);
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
