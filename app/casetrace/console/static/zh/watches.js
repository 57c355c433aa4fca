// Alerts, watches, known cases and a corpus's settings.

export default {
  "Watches": "监测",
  "Settings": "设置",
};
