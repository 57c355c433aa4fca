"""Invented inputs in which boilerplate once made cases, or kept copies apart."""

BLAST = [
    "宏达化工厂爆燃，空气质量监测正常，涉事企业曾被处罚",
    "临江一化工厂发生爆炸，涉事企业曾被处罚",
    "临江宏达化工爆炸事故，省政府成立调查组，周边居民连夜疏散",
    "临江宏达化工爆炸事故，涉事企业曾被处罚",
    "临江化工厂爆炸，伤者转入烧伤科",
    "宏达化工厂爆燃，负责人被警方控制，造成三人死亡",
    "临江化工厂爆炸，造成三人死亡",
    "临江一化工厂发生爆炸，周边居民连夜疏散，省政府成立调查组",
    "临江化工厂爆炸，涉事企业曾被处罚，周边居民连夜疏散",
    "临江化工厂爆炸，储罐区明火已扑灭，周边居民连夜疏散",
]
BUS = [
    "云岭旅游大巴事故，司机涉嫌疲劳驾驶",
    "云岭高速一旅游大巴侧翻，乘客讲述惊魂一刻",
    "云岭隧道口大巴翻车，旅行社停业整顿",
    "云岭高速一旅游大巴侧翻，十二名游客受伤，交警公布行车记录",
    "云岭高速一旅游大巴侧翻，乘客讲述惊魂一刻，旅行社停业整顿",
    "云岭高速一旅游大巴侧翻，道路已恢复通行，车辆存在超速",
    "云岭高速大巴侧翻，保险理赔启动",
    "云岭高速一旅游大巴侧翻，道路已恢复通行",
    "云岭隧道口大巴翻车，司机涉嫌疲劳驾驶，旅行社停业整顿",
    "云岭高速大巴侧翻，车辆存在超速",
]
LUNCH = [
    "海州幼儿园午餐事件，食堂暂停供餐，园长被免职",
    "海州阳光幼儿园多名幼儿呕吐，患儿陆续出院，留样已送检",
    "海州阳光幼儿园多名幼儿呕吐，食堂暂停供餐，患儿陆续出院",
    "阳光幼儿园食物中毒，配餐公司被查封，园长被免职",
    "海州幼儿园午餐事件，家长要求公开监控，配餐公司被查封",
    "阳光幼儿园食物中毒，配餐公司被查封，患儿陆续出院",
    "海州阳光幼儿园多名幼儿呕吐，食堂暂停供餐，配餐公司被查封",
    "海州阳光幼儿园多名幼儿呕吐，配餐公司被查封，家长要求公开监控",
    "海州幼儿园午餐事件，留样已送检，患儿陆续出院",
    "海州阳光幼儿园多名幼儿呕吐，家长要求公开监控",
]
CHATTER = [
    "周末学做了红烧排骨味道不错",
    "新买的耳机降噪效果很好",
    "樱花开了适合拍照",
    "考研英语单词背不完",
    "猫咪又把花瓶打碎",
    "健身房私教课太贵",
    "这部科幻电影特效震撼",
    "股票基金又跌了心疼",
    "宝宝第一次叫妈妈",
    "秋天的桂花真香",
]
STRAIT = [
    "Norland says it has closed Strait of Velmar again over blockade",
    "Norland closes Strait of Velmar again and fires on ships",
    "Defiant message from Norland as vessels crossing Velmar report gunfire",
    "Gulf crisis live: Norland warns it will close strait of Velmar",
    "Gulf crisis live: tanker reports attack as Norland closes strait of Velmar",
]
OTHER_NEWS = [
    "Central bank holds rates steady",
    "Wildfire forces evacuations in hill towns",
    "Striker signs record transfer deal",
    "Museum returns looted bronzes",
    "Chipmaker shares slump after warning",
]
SUFFIXED = [
    f"临江宏达化工厂爆炸致三人死亡{site}"
    for site in [*[""] * 5, "_新浪新闻", "_腾讯新闻", "-网易新闻"]
]
