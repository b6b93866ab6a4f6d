package com.example.orders;

import org.springframework.data.repository.CrudRepository;

interface OrderSteps extends CrudRepository<OrderStep, Long> {
  long countByOrderNo(String orderNo);
}
