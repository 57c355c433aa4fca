export { CasesScreen as TodayScreen } from "../cases/cases-screen.js";
