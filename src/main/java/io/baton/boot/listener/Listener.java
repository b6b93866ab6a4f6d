package io.baton.boot.listener;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.baton.api.HopelessException;
import io.baton.support.Causes;
import org.apache.camel.Exchange;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.support.HeaderMethodArgumentResolver;
import org.springframework.messaging.handler.annotation.support.HeadersMethodArgumentResolver;
import org.springframework.messaging.handler.invocation.HandlerMethodArgumentResolverComposite;
import org.springframework.messaging.handler.invocation.InvocableHandlerMethod;

/**
 * Calls one listener, with the arguments that Spring and a {@link BodyResolver} make of a message.
 */
final class Listener extends InvocableHandlerMethod {
  /**
   * @param lists whether the topic has per-call
   */
  Listener(
      ListenerMethod listener,
      ConfigurableListableBeanFactory beans,
      ObjectMapper json,
      boolean lists) {
    this(listener, beans.getBean(listener.bean()));
    setMessageMethodArgumentResolvers(
        new HandlerMethodArgumentResolverComposite()
            .addResolvers(
                new HeaderMethodArgumentResolver(
                    ApplicationConversionService.getSharedInstance(), beans),
                new HeadersMethodArgumentResolver(),
                new BodyResolver(json, lists)));
    new ListenerRules(listener).checkParameters(getMethodParameters(), lists);
  }

  private Listener(ListenerMethod listener, Object bean) {
    super(bean, new ListenerRules(listener).invocableOn(bean));
  }

  void call(Exchange exchange) throws Exception {
    try {
      invoke(new ListenerMessage(exchange));
    } catch (Exception e) {
      throw Causes.find(e, AmqpRejectAndDontRequeueException.class).isPresent()
          ? new HopelessException("The listener has rejected the message", e)
          : e;
    }
  }

  /** The same message would fail here at every attempt. */
  @Override
  protected Object[] getMethodArgumentValues(Message<?> message, Object... provided) {
    try {
      return super.getMethodArgumentValues(message, provided);
    } catch (Exception e) {
      throw new HopelessException(
          "The message does not fit the listener " + getMethod().getName(), e);
    }
  }
}
