package io.baton.message;

import static java.util.Objects.requireNonNullElse;

import io.baton.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.xpath.XPathException;
import javax.xml.xpath.XPathExpression;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/**
 * A value in an XML body. A setting has no way to declare a namespace, so a name without a prefix
 * matches in any namespace, and one with a prefix matches the name as the document spells it.
 */
final class XmlPath implements Place {
  private static final String NAME = "[\\p{L}_][\\p{L}\\p{M}\\p{N}._-]*+";

  /** The tokens of XPath 1.0. The group "call" follows the name of a function or an axis. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "\"[^\"]*+\"|'[^']*+'|(?<name>"
              + NAME
              + "(?::(?:"
              + NAME
              + "|\\*))?+|\\*)(?=(?<call>\\s*+(?:\\(|::))?)|\\S");

  /** After one of these a name is a name. Anywhere else it is an operator, such as "and". */
  private static final String BEFORE_OPERAND = "@:([,/|+-=<>$";

  private final String text;
  private final XPathExpression expression;

  XmlPath(String text) throws XPathException {
    this.text = text;
    XPathFactory factory = XPathFactory.newDefaultInstance();
    factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
    expression = factory.newXPath().compile(inAnyNamespace(text));
    expression.evaluate(XmlBody.emptyDocument()); // Some mistakes show only now.
  }

  private static String inAnyNamespace(String text) {
    StringBuilder result = new StringBuilder();
    Matcher token = TOKEN.matcher(text);
    boolean operandDue = true;
    while (token.find()) {
      String name = token.group("name");
      boolean isNameTest = name != null && operandDue && token.group("call") == null;
      token.appendReplacement(
          result, Matcher.quoteReplacement(isNameTest ? test(token.group()) : token.group()));
      operandDue = name != null ? !operandDue : BEFORE_OPERAND.contains(token.group());
    }
    return token.appendTail(result).toString();
  }

  private static String test(String name) {
    if (name.endsWith("*")) {
      return name.equals("*") ? name : "*[starts-with(name(),'" + name.replace("*", "") + "')]";
    }
    return "*[" + (name.contains(":") ? "name" : "local-name") + "()='" + name + "']";
  }

  @Override
  public List<@Nullable Object> values(Reading message) {
    Document document = message.xml();
    if (document == null) {
      return List.of();
    }
    Object result = evaluate(document);
    if (!(result instanceof XPathNodes nodes)) {
      return List.of(result instanceof String value ? value.trim() : result);
    }
    List<@Nullable Object> values = new ArrayList<>();
    nodes.forEach(node -> values.add(textOf(node)));
    return values;
  }

  /** A compiled expression serves one thread at a time. */
  private synchronized Object evaluate(Document document) {
    try {
      return expression.evaluateExpression(document).value();
    } catch (XPathException | RuntimeException e) {
      throw new Unreadable("The XPath fails on this body: " + Text.cause(e));
    }
  }

  /** Trims the text, since an editor's indentation must not make two ids of one. */
  private static String textOf(Node node) {
    for (var child = node.getFirstChild(); child != null; child = child.getNextSibling()) {
      if (child instanceof Element) {
        throw new Unreadable(
            "The XPath finds an element that holds other elements; it must find text");
      }
    }
    return requireNonNullElse(node.getTextContent(), "").trim();
  }

  @Override
  public boolean readsBody() {
    return true;
  }

  @Override
  public String toString() {
    return "the XPath " + text;
  }
}
