package com.example.orders;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;

/** One line of an order's history. No constraint guards against a repeat: none is needed. */
@Entity
class OrderStep {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  private Long id;

  private String orderNo;
  private int step;
  private long writtenBy;

  protected OrderStep() {}

  OrderStep(String orderNo, int step) {
    this.orderNo = orderNo;
    this.step = step;
    writtenBy = ProcessHandle.current().pid();
  }
}
