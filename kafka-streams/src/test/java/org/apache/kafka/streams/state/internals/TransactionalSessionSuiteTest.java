package org.apache.kafka.streams.state.internals;

class TransactionalSessionSuiteTest extends SessionSuiteTest {
  @Override
  boolean transactional() {
    return true;
  }
}
