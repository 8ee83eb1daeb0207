"""Model-written stories."""

STORY = (
    "The town council voted on Tuesday to close the old stone bridge to all cars and lorries. "
    "Engineers had found deep cracks in two of its arches after the winter floods. "
    "Shopkeepers on the far bank fear that they will lose half of their customers. "
    "A small ferry will carry schoolchildren across the river every morning until the repairs are finished. "
    "The mayor promised that the work would not be paid for by raising local taxes."
)
TRANSLATION = (
    "镇议会周二投票决定，禁止所有汽车和卡车通过那座古老的石桥。"
    "冬季洪水过后，工程师在其中两个桥拱上发现了很深的裂缝。"
    "对岸的店主们担心他们会失去一半的顾客。"
    "在维修完成之前，一艘小渡船每天早上会送学生过河。"
    "镇长承诺，不会通过提高地方税来支付工程费用。"
)
FRENCH = (
    "Le conseil municipal a voté mardi la fermeture du vieux pont de pierre aux voitures et aux camions. "
    "Des ingénieurs avaient découvert de profondes fissures dans deux arches après les crues de cet hiver. "
    "Les commerçants de la rive opposée craignent de perdre la moitié de leurs clients. "
    "Un petit bac fera traverser la rivière aux écoliers chaque matin pendant les réparations."
)
BRIEF = (
    "The doctor told the old man that he must stop smoking at once. "
    "If he did not, his heart would grow weaker and he could die within a year."
)
REWORDED = (
    "An elderly man was advised by his physician to quit cigarettes immediately. "
    "Otherwise, with a heart that keeps weakening, he might be dead in one year."
)
SAME_EVENT = (
    "有三百年历史的老石桥从下周起不再通车，不少居民专程赶来拍照留念。"
    "一位公交车司机说，绕道以后每趟要多花二十分钟。"
    "文物部门希望维修时尽量保留原来的石料。"
    "工程师在冬季洪水过后发现两个桥拱有很深的裂缝。"
    "反对党批评镇政府多年来忽视了桥梁的保养。"
)
OTHER = (
    "Bees find their way home by the angle of the sun, even under cloud. "
    "A returning worker dances on the comb to show where the flowers are. "
    "In autumn the colony drives out its drones to save honey for the cold months."
)
