package io.baton.operate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.core.annotation.AnnotatedElementUtils.findMergedAnnotation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.Resource;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.core.type.filter.AssignableTypeFilter;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.ValueConstants;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.yaml.snakeyaml.Yaml;

/** The hand-written OpenAPI description says what the controllers do. */
class OpenApiTest {
  private static final Map<Class<?>, String> JSON_TYPES =
      Map.of(
          String.class, "string",
          Instant.class, "string",
          Integer.class, "integer",
          Long.class, "integer",
          Double.class, "number",
          Boolean.class, "boolean",
          List.class, "array");

  /** Both are keyed like {@code get /api/topics}. */
  private static final Map<String, Method> SERVED = new TreeMap<>();

  private static final Map<String, Operation> DESCRIBED = new TreeMap<>();

  private static JsonNode description;

  private record Operation(JsonNode path, JsonNode own) {}

  private record Input(String name, String in, String type, boolean required, String fallback) {}

  @BeforeAll
  static void readTheDescription() throws IOException {
    try (InputStream file = OpenApiTest.class.getResourceAsStream("/baton/static/openapi.yaml")) {
      description = new ObjectMapper().valueToTree(new Yaml().load(file));
    }
    for (var path : description.required("paths").properties()) {
      for (var method : path.getValue().properties()) {
        if (!method.getKey().equals("parameters")) {
          DESCRIBED.put(
              method.getKey() + " " + path.getKey(),
              new Operation(path.getValue(), method.getValue()));
        }
      }
    }
  }

  @BeforeAll
  static void readTheControllers() throws ClassNotFoundException {
    var scanner = new ClassPathScanningCandidateComponentProvider(false);
    scanner.addIncludeFilter(new AnnotationTypeFilter(RestController.class));
    scanner.addExcludeFilter(new AssignableTypeFilter(MountedApi.Console.class));
    for (var bean : scanner.findCandidateComponents(Api.class.getPackageName())) {
      Class<?> controller = Class.forName(bean.getBeanClassName());
      String base = path(findMergedAnnotation(controller, RequestMapping.class));
      for (Method method : controller.getDeclaredMethods()) {
        RequestMapping mapping = findMergedAnnotation(method, RequestMapping.class);
        if (mapping != null) {
          String verb = mapping.method()[0].name().toLowerCase(Locale.ROOT);
          SERVED.put(verb + " " + base + path(mapping), method);
        }
      }
    }
  }

  private static String path(RequestMapping mapping) {
    return mapping == null || mapping.path().length == 0 ? "" : mapping.path()[0];
  }

  @Test
  void hasTheSamePathsAndMethods() {
    assertThat(DESCRIBED.keySet()).isNotEmpty().containsExactlyElementsOf(SERVED.keySet());
  }

  @Test
  void hasTheSameParameters() {
    SERVED.forEach(
        (call, method) -> {
          List<Input> taken = inputs(method);
          if (!call.startsWith("get ") && !call.endsWith("/messages")) {
            taken.add(new Input("reason", "query", "string", false, null));
          }
          assertThat(inputs(DESCRIBED.get(call)))
              .as(call)
              .containsExactlyInAnyOrderElementsOf(taken);
        });
  }

  @Test
  void hasTheSameAnswers() {
    SERVED.forEach(
        (call, method) -> {
          JsonNode responses = DESCRIBED.get(call).own().required("responses");
          ResponseStatus status = method.getAnnotation(ResponseStatus.class);
          int usual = (status == null ? HttpStatus.OK : status.value()).value();
          assertThat(responses.has("" + usual)).as("%s answers %d", call, usual).isTrue();
          ResolvableType returned = ResolvableType.forMethodReturnType(method);
          ResolvableType type =
              returned.toClass() == WebAsyncTask.class ? returned.getGeneric() : returned;
          ResolvableType body = type.toClass() == ResponseEntity.class ? type.getGeneric() : type;
          responses
              .propertyStream()
              .filter(response -> response.getKey().startsWith("2"))
              .map(response -> response.getValue().at("/content/application~1json/schema"))
              .forEach(schema -> assertSameShape(call + " → ", schema, body, false));
        });
  }

  @Test
  void everyReferenceLeadsSomewhereAndEverySchemaIsUsed() {
    List<String> references = description.findValuesAsText("$ref");
    assertThat(references).noneMatch(to -> description.at(to.substring(1)).isMissingNode());
    assertThat(description.at("/components/schemas").fieldNames())
        .toIterable()
        .allMatch(name -> references.contains("#/components/schemas/" + name));
  }

  /** Headers are left out: they become the message's, and no controller names them. */
  private static List<Input> inputs(Operation operation) {
    return Stream.of(operation.path(), operation.own())
        .flatMap(holder -> holder.path("parameters").valueStream())
        .map(OpenApiTest::resolve)
        .map(
            parameter ->
                new Input(
                    parameter.required("name").asText(),
                    parameter.required("in").asText(),
                    parameter.at("/schema/type").asText(),
                    parameter.path("required").asBoolean(),
                    parameter.at("/schema/default").asText(null)))
        .filter(input -> !input.in().equals("header"))
        .toList();
  }

  private static List<Input> inputs(Method method) {
    List<Input> inputs = new ArrayList<>();
    for (Parameter parameter : method.getParameters()) {
      String type = jsonType(parameter.getType());
      RequestParam query = findMergedAnnotation(parameter, RequestParam.class);
      if (query != null) {
        String name = query.name().isEmpty() ? parameter.getName() : query.name();
        String fallback =
            query.defaultValue().equals(ValueConstants.DEFAULT_NONE) ? null : query.defaultValue();
        inputs.add(new Input(name, "query", type, query.required() && fallback == null, fallback));
      } else if (parameter.isAnnotationPresent(PathVariable.class)) {
        inputs.add(new Input(parameter.getName(), "path", type, true, null));
      }
    }
    return inputs;
  }

  private static void assertSameShape(
      String where, JsonNode given, ResolvableType type, boolean nullable) {
    if (type.toClass() == Void.class || type.toClass() == Resource.class) {
      assertThat(given.isMissingNode()).as("%s has no JSON", where).isTrue();
      return;
    }
    List<JsonNode> choices =
        (given.has("oneOf") ? given.get("oneOf").valueStream() : Stream.of(given))
            .map(OpenApiTest::resolve)
            .toList();
    String expected = jsonType(type.toClass());
    assertThat(choices.stream().flatMap(choice -> texts(choice.path("type"))))
        .as("the type of %s", where)
        .isEqualTo(nullable ? List.of(expected, "null") : List.of(expected));
    JsonNode schema = choices.get(0);
    if (type.toClass() == List.class) {
      assertSameShape(where + "[]", schema.path("items"), type.getGeneric(), false);
    } else if (expected.equals("object") && type.toClass() != ContentView.class) {
      assertSameFields(where, schema, type);
    }
  }

  private static void assertSameFields(String where, JsonNode schema, ResolvableType record) {
    List<RecordComponent> fields = List.of(record.toClass().getRecordComponents());
    List<String> names = fields.stream().map(RecordComponent::getName).toList();
    assertThat(schema.path("properties").fieldNames())
        .toIterable()
        .as("the fields of %s", where)
        .containsExactlyInAnyOrderElementsOf(names);
    assertThat(texts(schema.path("required")))
        .as("the required fields of %s", where)
        .containsExactlyInAnyOrderElementsOf(names);
    for (RecordComponent field : fields) {
      assertSameShape(
          where + "." + field.getName(),
          schema.get("properties").get(field.getName()),
          ResolvableType.forType(field.getGenericType(), record),
          field.getAnnotatedType().isAnnotationPresent(Nullable.class));
    }
  }

  private static String jsonType(Class<?> type) {
    return JSON_TYPES.getOrDefault(ClassUtils.resolvePrimitiveIfNecessary(type), "object");
  }

  private static Stream<String> texts(JsonNode oneOrMany) {
    return (oneOrMany.isArray() ? oneOrMany.valueStream() : Stream.of(oneOrMany))
        .map(JsonNode::asText);
  }

  private static JsonNode resolve(JsonNode node) {
    return node.has("$ref") ? description.requiredAt(node.get("$ref").asText().substring(1)) : node;
  }
}
