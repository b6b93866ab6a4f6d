package io.baton.api;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a method of a Spring bean the handler of a topic. It gets each batch's messages in order,
 * and many batches side by side. To return is success, and to throw is a failed attempt.
 *
 * <pre>{@code
 * @BatonListener("orders")
 * void on(OrderEvent event, @Header("batchNo") String order) { ... }
 * }</pre>
 *
 * <p>One parameter may be the body: {@code byte[]}, {@code String}, or a type that the
 * application's {@code ObjectMapper} reads. Others may be a {@link BatonMessage}, a Spring {@code
 * Message}, or have Spring's {@code @Header} or {@code @Headers}.
 *
 * <p>After a crash, the call that was running comes again. Only with the topic's setting {@code
 * transactional} do its writes to the application's database happen exactly once.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface BatonListener {
  /**
   * The topic, which the settings under {@code baton.topics.<topic>} adjust.
   *
   * @return its name, in which Spring's {@code ${...}} placeholders are filled in
   */
  String value();
}
