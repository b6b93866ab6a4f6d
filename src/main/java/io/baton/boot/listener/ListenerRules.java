package io.baton.boot.listener;

import com.rabbitmq.client.Channel;
import io.baton.api.BatonMessage;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.scheduling.annotation.Async;

/** Refuses a listener that could not be called, or whose return would not mean that it is done. */
record ListenerRules(ListenerMethod listener) {
  /** The method as the bean has it, which may be a proxy. */
  Method invocableOn(Object bean) {
    Method method = listener.method();
    Class<?> result = method.getReturnType();
    if (has(Async.class)
        || AnnotatedElementUtils.hasAnnotation(AopUtils.getTargetClass(bean), Async.class)
        || Future.class.isAssignableFrom(result)
        || CompletionStage.class.isAssignableFrom(result)
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null) {
      throw listener.refusal(
          "is asynchronous, so a message would count as handled before its work is done.",
          "Do the work before it returns. Baton calls it on many threads.");
    }
    if (has(SendTo.class) || result != void.class) {
      throw listener.refusal(
          "has a result, which Baton would send nowhere.",
          "Make it void, and publish a reply from within it.");
    }
    try {
      if (Modifier.isFinal(method.getModifiers()) && AopUtils.isCglibProxy(bean)) {
        throw new IllegalStateException("A proxy cannot pass a final method on");
      }
      return AopUtils.selectInvocableMethod(method, bean.getClass());
    } catch (IllegalStateException e) {
      throw listener.refusal(
          "cannot be called through the proxy that Spring has put around its bean.",
          "Make it neither private nor final. If the proxy is an interface's, declare it there.");
    }
  }

  private boolean has(Class<? extends Annotation> annotation) {
    return AnnotatedElementUtils.hasAnnotation(listener.method(), annotation);
  }

  void checkParameters(MethodParameter[] parameters, boolean lists) {
    List<String> bodies = new ArrayList<>();
    for (MethodParameter parameter : parameters) {
      parameter.initParameterNameDiscovery(new DefaultParameterNameDiscoverer());
      Header header = parameter.getParameterAnnotation(Header.class);
      if (header != null) {
        checkHeader(header, parameter);
      } else if (Channel.class.isAssignableFrom(parameter.getParameterType())) {
        throw listener.refusal(
            "takes a Channel, but Baton acknowledges a message itself.",
            "Remove the parameter. To return is success, and to throw is failure.");
      } else if (BodyResolver.takesBody(parameter)) {
        bodies.add(parameter.getParameterType().getSimpleName());
      }
    }
    if (bodies.size() > 1) {
      throw listener.refusal(
          "has several parameters for the body: " + String.join(", ", bodies) + ".",
          "Keep one, and put Spring Messaging's @Header on the others.");
    }
    checkList(parameters, lists);
  }

  /** Without per-call, a list of another type stands for a body that is a JSON array. */
  private void checkList(MethodParameter[] parameters, boolean lists) {
    String setting = "baton.topics." + listener.topic() + ".per-call";
    boolean oneList =
        parameters.length == 1
            && parameters[0].getParameterType() == List.class
            && !parameters[0].hasParameterAnnotation(Header.class);
    if (lists && !oneList) {
      throw listener.refusal(
          "must take one List and nothing else, since " + setting + " is above 1.",
          "Take a List of your type, or List<BatonMessage> for the ids and headers.");
    }
    if (!lists
        && oneList
        && ResolvableType.forMethodParameter(parameters[0]).resolveGeneric(0)
            == BatonMessage.class) {
      throw listener.refusal(
          "takes a list of messages, but gets one at a time.", "Set " + setting + " to 2 or more.");
    }
  }

  private void checkHeader(Header header, MethodParameter parameter) {
    String name = header.name().isEmpty() ? header.value() : header.name();
    if (name.isEmpty() && parameter.getParameterName() == null) {
      throw listener.refusal(
          "has a @Header without a name.", "Name it, as in @Header(\"batchNo\").");
    }
    if (name.startsWith(AmqpHeaders.PREFIX) && !ListenerMessage.AMQP_NAMES.containsKey(name)) {
      throw listener.refusal(
          "asks for the header " + name + ", which a message from the ledger does not have.",
          "Remove the parameter, or use one of "
              + new TreeSet<>(ListenerMessage.AMQP_NAMES.keySet())
              + ".");
    }
  }
}
