package io.baton.config;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.Name;

/**
 * Is never bound. It has the compiler describe a topic's settings in the configuration metadata,
 * which would otherwise end at the map that holds them.
 */
@ConfigurationProperties("baton.topics")
record TopicMetadata(@Name("*") @NestedConfigurationProperty TopicSettings any) {}
