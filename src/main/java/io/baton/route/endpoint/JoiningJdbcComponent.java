package io.baton.route.endpoint;

import javax.sql.DataSource;
import org.apache.camel.component.jdbc.JdbcComponent;
import org.apache.camel.component.jdbc.JdbcEndpoint;
import org.apache.camel.spi.annotations.Component;

/** camel-jdbc, with endpoints that join the transaction of a transactional topic. */
@Component("jdbc")
final class JoiningJdbcComponent extends JdbcComponent {
  @Override
  protected JdbcEndpoint createEndpoint(String uri, JdbcComponent component, DataSource source) {
    return new JoiningJdbcEndpoint(uri, component, source);
  }
}
