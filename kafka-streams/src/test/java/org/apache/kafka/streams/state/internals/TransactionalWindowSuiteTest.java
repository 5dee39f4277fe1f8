package org.apache.kafka.streams.state.internals;

class TransactionalWindowSuiteTest extends WindowSuiteTest {
  @Override
  boolean transactional() {
    return true;
  }
}
