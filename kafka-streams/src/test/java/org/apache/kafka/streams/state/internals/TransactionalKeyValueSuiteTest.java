package org.apache.kafka.streams.state.internals;

class TransactionalKeyValueSuiteTest extends KeyValueSuiteTest {
  @Override
  boolean transactional() {
    return true;
  }
}
