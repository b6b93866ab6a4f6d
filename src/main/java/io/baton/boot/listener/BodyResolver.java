package io.baton.boot.listener;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.baton.api.BatonMessage;
import io.baton.message.CallHeaders;
import io.baton.message.Envelope;
import io.baton.message.Unreadable;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.messaging.handler.annotation.support.HeadersMethodArgumentResolver;
import org.springframework.messaging.handler.invocation.HandlerMethodArgumentResolver;
import org.springframework.messaging.support.GenericMessage;
import org.springframework.util.FileCopyUtils;

/**
 * Makes the arguments that are no headers: the body, or the whole message. A body is inflated and
 * decoded just as it was when its ids were read.
 */
final class BodyResolver implements HandlerMethodArgumentResolver {
  private static final Set<Class<?>> WHOLE =
      Set.of(BatonMessage.class, Message.class, org.springframework.amqp.core.Message.class);

  private final ObjectMapper json;
  private final boolean lists;
  private final Map<MethodParameter, Function<ListenerMessage, @Nullable Object>> converters =
      new ConcurrentHashMap<>();

  /**
   * @param lists whether a call has a list of messages, each of which becomes one element
   */
  BodyResolver(ObjectMapper json, boolean lists) {
    this.lists = lists;
    this.json = json;
  }

  /** Whether a parameter without {@code @Header} gets the body alone. */
  static boolean takesBody(MethodParameter parameter) {
    return !WHOLE.contains(parameter.getParameterType())
        && !new HeadersMethodArgumentResolver().supportsParameter(parameter);
  }

  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return true;
  }

  @Override
  public @Nullable Object resolveArgument(MethodParameter parameter, Message<?> message) {
    return converters.computeIfAbsent(parameter, this::converter).apply((ListenerMessage) message);
  }

  private Function<ListenerMessage, @Nullable Object> converter(MethodParameter parameter) {
    ResolvableType type = ResolvableType.forMethodParameter(parameter);
    ResolvableType element = lists ? type.getGeneric(0) : type;
    Function<ListenerMessage, @Nullable Object> plain = converter(element);
    Payload payload = parameter.getParameterAnnotation(Payload.class);
    Function<ListenerMessage, @Nullable Object> one =
        payload != null && !payload.required() ? plain : message -> required(plain.apply(message));
    if (!lists) {
      return one;
    }
    return call -> {
      List<@Nullable Object> elements = new ArrayList<>();
      for (BatonMessage item : itemsOf(call)) {
        boolean asItIs = element.toClass() == BatonMessage.class;
        elements.add(asItIs ? item : one.apply(new ListenerMessage(item)));
      }
      return elements;
    };
  }

  private static List<BatonMessage> itemsOf(ListenerMessage call) {
    return CallHeaders.itemsOf(call.getPayload())
        .orElseThrow(() -> new Unreadable("A step in the route left no list of BatonMessage"));
  }

  private static Object required(@Nullable Object value) {
    if (value == null) {
      throw new Unreadable("The body is empty or null; @Payload(required = false) would take that");
    }
    return value;
  }

  private Function<ListenerMessage, @Nullable Object> converter(ResolvableType type) {
    Class<?> raw = type.toClass();
    if (raw == BatonMessage.class) {
      return ListenerMessage::toBatonMessage;
    }
    if (raw == org.springframework.amqp.core.Message.class) {
      return ListenerMessage::toAmqpMessage;
    }
    if (raw == Message.class) {
      Function<ListenerMessage, @Nullable Object> body = converter(type.getGeneric(0));
      return message -> new GenericMessage<>(required(body.apply(message)), message.getHeaders());
    }
    Function<Envelope, @Nullable Object> reader = reader(type);
    return message ->
        raw.isInstance(message.getPayload())
            ? message.getPayload()
            : reader.apply(message.envelope());
  }

  private Function<Envelope, @Nullable Object> reader(ResolvableType type) {
    if (type.toClass() == byte[].class) {
      return Envelope::body;
    }
    if (type.toClass() == String.class) {
      return envelope -> envelope.read(FileCopyUtils::copyToString);
    }
    ObjectReader reader = json.readerFor(javaType(type));
    return envelope ->
        envelope.body().length == 0
            ? null
            : envelope.read(text -> parse(reader, text)).orElse(null);
  }

  /** The type's variables may be bound by the bean's class, which Jackson does not know. */
  private JavaType javaType(ResolvableType type) {
    if (type.isArray() || !type.hasGenerics()) {
      return json.constructType(type.toClass());
    }
    JavaType[] generics =
        Stream.of(type.getGenerics()).map(this::javaType).toArray(JavaType[]::new);
    return json.getTypeFactory().constructParametricType(type.toClass(), generics);
  }

  private static Optional<Object> parse(ObjectReader reader, Reader text) throws IOException {
    try {
      return Optional.ofNullable(reader.readValue(text));
    } catch (JsonProcessingException e) {
      throw new Unreadable(
          "The body is no JSON for "
              + reader.getValueType().getRawClass().getSimpleName()
              + ": "
              + e.getOriginalMessage());
    }
  }
}
