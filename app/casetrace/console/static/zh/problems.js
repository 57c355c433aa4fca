// Refusals, failures and warnings.

export default {
  "There is no such corpus": "语料库不存在",
  "There is no such case": "案件不存在",
  "That name is taken": "该名称已被使用",
  "That case has been merged into another": "该案件已并入其他案件",
  "The service does not answer at this address": "服务不接受通过此地址访问",
  "The file cannot be read": "无法读取该文件",
  "The service cannot be reached": "无法连接到服务",
  "The service needs an API key": "此服务需要 API 密钥",
  "Your key is not allowed to do this": "你的密钥无权执行此操作",
  "It no longer exists": "该内容已不存在",
  "It is too large": "超出大小限制",
  "The request was not accepted": "请求未被接受",
  "The service is busy": "服务繁忙",
  "The service is not available just now": "服务暂时不可用",
  "Something went wrong": "出错了",
};
