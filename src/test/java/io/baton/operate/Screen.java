package io.baton.operate;

import io.baton.rig.Browser;

/** The parts of the console as XPaths, and the steps that an operator takes again and again. */
record Screen(Browser browser) {
  static final String ACTS = "//*[@id='acts']";
  static final String AUDIT = "//*[@id='audit']";
  static final String BATCHES = "//*[@id='batches']";
  static final String CONFIRM = "//*[@id='confirm']";
  static final String DEAD = "//*[@id='dead']";
  static final String FOUND = "//*[@id='found']";
  static final String LINK = "//*[@id='link']";
  static final String MESSAGE = "//*[@id='message']";
  static final String NODES = "//*[@id='nodes']";
  static final String NOTICE = "//*[@id='notice']";
  static final String PROBLEMS = "//*[@id='problems']";
  static final String PROMPT = "//*[@id='token']";
  static final String SEARCH = "//*[@id='search']/input";
  static final String TIMELINE = "//*[@id='timeline']";
  static final String TITLE = "//*[@id='title']";
  static final String TROUBLE = "//*[@id='trouble']";

  static String row(String panel, String id) {
    return panel + "//tr[td[1]//code='" + id + "']";
  }

  static String button(String within, String label) {
    return within + "//button[.='" + label + "']";
  }

  /** A field of the question before an order. */
  static String field(String name) {
    return CONFIRM + "//*[@name='" + name + "']";
  }

  static String tile(String name) {
    return "//*[@id='counts']/div[dt='" + name + "']";
  }

  /** Presses the button, and agrees to its question. */
  void order(String within, String label) {
    browser.click(button(within, label));
    agree();
  }

  /** The same with one field of the question filled in. */
  void order(String within, String label, String name, String value) {
    browser.click(button(within, label));
    browser.fill(field(name), value);
    agree();
  }

  void agree() {
    browser.click("//*[@id='agree']");
  }

  /** Follows the link of a message or a batch. */
  void open(String within, String id) {
    browser.click(within + "//a[code='" + id + "']");
  }

  void search(String id) {
    browser.enter(SEARCH, id);
    Browser.await("the search for " + id).until(() -> browser.text(FOUND + "/div/code").equals(id));
  }
}
