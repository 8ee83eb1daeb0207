"""Two texts that many tests share."""

EN = (
    "The night baker weighs the flour twice, because a damp sack can spoil every loaf "
    "in the first batch of the morning."
)
ZH = "图书馆从2021年起延长开放时间，读者可以在晚上借阅旧报纸，也可以预约三楼的安静书房。"
