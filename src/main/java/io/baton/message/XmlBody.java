package io.baton.message;

import io.baton.support.Text;
import java.io.StringReader;
import java.util.MissingResourceException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.namespace.QName;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.w3c.dom.DOMException;
import org.w3c.dom.DOMImplementation;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/**
 * Reads an XML body into a tree of bounded size. A DOCTYPE is passed over, so nothing is ever
 * loaded, and an entity that only the DOCTYPE declares makes the body broken.
 */
final class XmlBody {
  private static final Pattern DECLARED =
      Pattern.compile("<\\?xml\\s[^>]*?encoding\\s*+=\\s*+[\"']([^\"']++)");
  private static final Pattern OWN_ENTITY =
      Pattern.compile("&(?!(?:amp|lt|gt|quot|apos);|#)[^\\s;&<]++;");
  private static final DOMImplementation DOM = dom();

  private XmlBody() {}

  private static DOMImplementation dom() {
    try {
      return DocumentBuilderFactory.newDefaultInstance()
          .newDocumentBuilder()
          .getDOMImplementation();
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
  }

  static Document emptyDocument() {
    Document document = DOM.createDocument(null, null, null);
    document.setStrictErrorChecking(false); // The parser has checked the names.
    return document;
  }

  /** A byte order mark wins over the message's label, and that over the body's declaration. */
  static Document parse(Envelope envelope) {
    Content content = Content.ofBody(envelope);
    Matcher declared = DECLARED.matcher(BodyText.start(envelope.body(), content));
    if (content.charset() == null && declared.lookingAt()) {
      content = new Content(content.type(), content.compressions(), declared.group(1));
    }
    String text =
        BodyText.read(
            envelope.body(), content, opened -> opened.whole(Limits.XML_CHARACTERS, "XML"));
    // A factory keeps its last reader, and with it the body, so none is shared.
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    factory.setProperty(XMLInputFactory.IS_COALESCING, true);
    factory.setProperty("jdk.xml.elementAttributeLimit", Limits.XML_ATTRIBUTES);
    factory.setProperty("jdk.xml.maxElementDepth", Limits.XML_DEPTH);
    try {
      return build(factory.createXMLStreamReader(new StringReader(text)), text);
    } catch (XMLStreamException | MissingResourceException | DOMException e) {
      // The parser lacks the texts for some of its errors in a DOCTYPE.
      String words =
          Text.cause(e)
              .replaceFirst(
                  "ParseError at \\[row,col]:\\[(\\d+),(\\d+)] Message:", "at line $1, column $2:")
              .replaceFirst("\\.$", "");
      throw new Unreadable(
          (words.contains("JAXP000")
                  ? "The XML body is past a limit of Baton's "
                  : "The XML body is broken ")
              + words);
    }
  }

  private static Document build(XMLStreamReader reader, String source) throws XMLStreamException {
    Document document = emptyDocument();
    Node parent = document;
    int nodes = 0;
    StringBuilder text = new StringBuilder();
    while (reader.hasNext()) {
      reader.next();
      if (reader.isCharacters()) {
        text.append(reader.getText());
      } else if (reader.getEventType() == XMLStreamConstants.DTD
          && OWN_ENTITY.matcher(source).find()) {
        // The parser would leave it out of an attribute without a word.
        throw new XMLStreamException(
            "It uses an entity of its DOCTYPE, which Baton never reads", reader.getLocation());
      } else if (reader.isStartElement() || reader.isEndElement()) {
        if (!text.isEmpty() && parent instanceof Element) {
          parent.appendChild(document.createTextNode(text.toString()));
        }
        text.setLength(0);
        nodes += reader.isStartElement() ? 1 + reader.getAttributeCount() : 0;
        if (nodes > Limits.XML_NODES) {
          throw new Unreadable(
              "The XML body is past Baton's limit of "
                  + Limits.XML_NODES
                  + " elements and attributes");
        }
        parent =
            reader.isStartElement()
                ? parent.appendChild(element(document, reader))
                : parent.getParentNode();
      }
    }
    return document;
  }

  private static Element element(Document document, XMLStreamReader reader) {
    var element = document.createElementNS(reader.getNamespaceURI(), spelling(reader.getName()));
    for (int i = 0; i < reader.getAttributeCount(); i++) {
      element.setAttributeNS(
          reader.getAttributeNamespace(i),
          spelling(reader.getAttributeName(i)),
          reader.getAttributeValue(i));
    }
    return element;
  }

  private static String spelling(QName name) {
    return name.getPrefix().isEmpty()
        ? name.getLocalPart()
        : name.getPrefix() + ":" + name.getLocalPart();
  }
}
